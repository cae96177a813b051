// Package cpu is the CPU device. It compiles a kernel to SIMD machine code
// when it is first launched, for the shape of that launch, and spreads the
// work over threads. On processors without a back end it interprets.
//
// A launch starts in launch.go. variant.go describes what its code may assume, package tune
// says which code to run and when to compile more, and native.go runs that on package pool.
//
// Importing the package registers the device with core.
package cpu

import (
	"fmt"
	"os"
	"strconv"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/pool"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func init() {
	core.Register(core.Provider{Name: "cpu", Types: core.DeviceCPU | core.DeviceGPU, Find: func() ([]core.Backend, error) {
		config, err := ConfigFromEnvironment()
		if err != nil {
			return nil, err
		}
		return []core.Backend{New(config)}, nil
	}})
}

// InstructionSet is a way to run kernels.
type InstructionSet uint8

// The instruction sets. A processor that has one has those before it.
const (
	Interpreter InstructionSet = iota
	AVX2
	AVX512
)

var instructionSets = [...]struct {
	name  string
	lanes int // 32-bit lanes in a vector
}{
	Interpreter: {"interp", 8},
	AVX2:        {"avx2", 8},
	AVX512:      {"avx512", 16},
}

func (s InstructionSet) String() string { return instructionSets[s].name }

func (s InstructionSet) lanes() int { return instructionSets[s].lanes }

// Config says how a device runs kernels.
type Config struct {
	InstructionSet InstructionSet
	ForAMD         bool // prefers the instructions that are fast on AMD's processors, and not on Intel's
	Threads        int
	// Check builds every program in checked mode, and prints its reports.
	Check bool
	Races bool // makes Check find data races too
	// Unchecked builds every program without confinement, unless it asks for checked mode.
	Unchecked bool
	// AsGPU presents the device to programs as a GPU.
	AsGPU bool
	// Perf, if set, is told of all machine code.
	Perf *profile.Perf

	// The rest lets tests force rare paths.

	// Vectors, if not zero, is how many vectors of work-items are in flight.
	Vectors int
	// Plan, if not empty, is forced on every kernel: see plan.Plan.
	Plan string
	// Strategy, if not the usual one, is the only one tried.
	Strategy abi.Strategy
	// FewRegisters leaves the allocator as few registers as it can work with.
	FewRegisters bool
	// LargeBuffers compiles as if some buffer were too large for 32-bit offsets.
	LargeBuffers bool
	// Streaming compiles as if the buffers were too large for the caches.
	Streaming bool
	// General compiles as if the sizes and offsets of launches had kept changing.
	General bool
	// Steady compiles in the values of arguments at once, and again whenever they change.
	Steady bool
	// Trials compiles as if each launch were very long, so rival strategies share the first.
	Trials bool
	// Emulate, if set, runs generated code in place of the processor.
	Emulate func(entry, stackTop, arg uintptr) error
	// InterpretVectors makes no machine code, and interprets the vector IR in its place.
	InterpretVectors bool
	// Tamper, if set, replaces each module that the vectoriser returns, to plant a fault in it.
	Tamper func(m *ir.Module, kernel int) *ir.Module
}

const maxThreads = 4096

// ConfigFromEnvironment returns the best configuration for this machine, as
// changed by TREFOIL_CPU, TREFOIL_THREADS, TREFOIL_AS_GPU, TREFOIL_PROFILE and TREFOIL_CHECK.
func ConfigFromEnvironment() (Config, error) {
	set, err := chosenInstructionSet()
	config := Config{InstructionSet: set, ForAMD: host().isAMD, Threads: Cores, Strategy: abi.DebuggedStrategy()}
	if err != nil {
		return config, err
	}
	if best := BestInstructionSet(); set > best {
		return config, fmt.Errorf("TREFOIL_CPU is %s, but the best that this machine has is %s", set, best)
	}
	if setting := os.Getenv("TREFOIL_THREADS"); setting != "" {
		n, err := strconv.Atoi(setting)
		if err != nil || n < 1 || n > maxThreads {
			return config, fmt.Errorf("TREFOIL_THREADS is %q, and must be a number from 1 to %d", setting, maxThreads)
		}
		config.Threads = n
	}
	switch setting := os.Getenv("TREFOIL_AS_GPU"); setting {
	case "", "0":
	case "1":
		config.AsGPU = true
	default:
		return config, fmt.Errorf("TREFOIL_AS_GPU is %q, and must be 0 or 1", setting)
	}
	config.Perf, err = profile.PerfFromEnvironment()
	if err != nil {
		return config, err
	}
	checks, err := core.ChecksFromEnvironment()
	config.Check, config.Races, config.Unchecked = checks.Check, checks.Races, checks.Unchecked
	return config, err
}

func chosenInstructionSet() (InstructionSet, error) {
	setting := os.Getenv("TREFOIL_CPU")
	if setting == "" {
		return BestInstructionSet(), nil
	}
	for set := range instructionSets {
		if instructionSets[set].name == setting {
			return InstructionSet(set), nil
		}
	}
	return Interpreter, fmt.Errorf("TREFOIL_CPU is %q, and must be avx512, avx2 or interp", setting)
}

type device struct {
	Config
	info *core.DeviceInfo
	pool *pool.Pool[*thread]
}

// New returns a CPU device.
func New(config Config) core.Backend {
	config.Threads = max(config.Threads, 1)
	return &device{Config: config, info: describe(config), pool: pool.New(config.Threads, newThread)}
}

func (d *device) Info() *core.DeviceInfo { return d.info }

func (*device) Implements(string) bool { return false }
