//go:build unix

package differential

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/back/machine/amd64/emulator"
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

var (
	deviceNames = flag.String("devices", "", "a regular expression for the devices to test, such as ^avx2$")
	allVariants = flag.Bool("all-variants", false, "run each random kernel on all variants of a device, not just one")
	vectorIR    = flag.Bool("vector-ir", false, "interpret the vector IR of every variant, in place of its machine code")
	verify      = flag.Bool("verify", true, "verify the IR after every pass")
)

func TestMain(m *testing.M) {
	flag.Parse()
	words := os.Getenv("TREFOIL_DEBUG") + ",strict"
	if *verify {
		words += ",verify"
	}
	if err := os.Setenv("TREFOIL_DEBUG", words); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// subjects are the devices to judge, in families. A family's first member is
// what users get, and the rest are variants that force rare paths.
type subjects [][]*device

// forcedVectors gives fixed sizes of tile to the strategies that have nothing to do with tiles.
var forcedVectors = map[abi.Strategy]int{abi.OnlyVectors: 1, abi.OtherPrefetch: 4}

// The options of the variants in checked mode, which must find no mistake in a correct kernel.
const checked, checkedForRaces = "-trefoil-check", "-trefoil-check=races"

const unchecked = "-trefoil-check=off"

// interpretedSuffix ends the name of a device that interprets vector IR.
const interpretedSuffix = "-vector-ir"

// newCPU returns a CPU device, which is emulated if this processor lacks its instructions.
func newCPU(t testing.TB, name, options string, config cpu.Config) *device {
	if config.InstructionSet > cpu.BestInstructionSet() && config.Emulate == nil {
		config.Emulate = emulator.Run
	}
	d := newDevice(t, name, options, cpu.New(config))
	d.config = &config
	return d
}

func newSubjects(t *testing.T) subjects {
	wanted, err := regexp.Compile(*deviceNames)
	if err != nil {
		t.Fatal(err)
	}
	families := make(subjects, cpu.AVX512+1)
	for set := cpu.Interpreter; set <= cpu.AVX512; set++ {
		var usual *device
		add := func(suffix, options string, config cpu.Config) {
			config.InstructionSet, config.InterpretVectors = set, config.InterpretVectors || *vectorIR
			if name := set.String() + suffix; wanted.MatchString(name) {
				d := newCPU(t, name, options, config)
				// The interpreter may round a Relaxed case otherwise than the processor.
				if config.InterpretVectors == *vectorIR {
					d.usual = usual
				}
				families[set] = append(families[set], d)
			}
		}
		add("", "", cpu.Config{Threads: 2})
		if set == cpu.Interpreter {
			continue
		}
		usual = newCPU(t, set.String(), "", cpu.Config{InstructionSet: set, InterpretVectors: *vectorIR})
		for strategy := abi.Usual + 1; strategy < abi.NumStrategies; strategy++ {
			add("-"+strategy.String(), "", cpu.Config{Strategy: strategy, Vectors: forcedVectors[strategy], ForAMD: strategy%2 == 1})
		}
		add("-amd", "", cpu.Config{ForAMD: true, Vectors: 2})
		add("-jammed", "", cpu.Config{Strategy: abi.SerialKernel, Vectors: 4})
		add("-spill", "", cpu.Config{FewRegisters: true})
		add("-large", "", cpu.Config{LargeBuffers: true})
		add("-steady", "", cpu.Config{Steady: true})
		add("-trials", "", cpu.Config{Steady: true, Trials: true, Streaming: true})
		add("-general", "", cpu.Config{General: true})
		add("-checked", checked, cpu.Config{})
		add("-races", checkedForRaces, cpu.Config{})
		add("-unchecked", unchecked, cpu.Config{})
		add("-O0", "-cl-opt-disable", cpu.Config{})
		add(interpretedSuffix, "", cpu.Config{InterpretVectors: true})
	}
	if name := "interp-inlined"; wanted.MatchString(name) {
		inlining := reference{&opt.Options{InlineAll: true}}
		families[cpu.Interpreter] = append(families[cpu.Interpreter], newDevice(t, name, "", inlining))
	}
	if len(families.all()) == 0 {
		t.Fatalf("no device matches %s", wanted)
	}
	return families
}

func (s subjects) all() []*device { return slices.Concat(s...) }

// forSeed returns the first of each family, and one of its variants in turn.
func (s subjects) forSeed(seed uint64) []*device {
	if *allVariants {
		return s.all()
	}
	var devices []*device
	for _, family := range s {
		devices = append(devices, family[:min(len(family), 1)]...)
		if len(family) > 1 {
			// Each round starts one variant later. Some kinds of kernel have
			// only odd seeds, and half of an even number of variants would never see them.
			variants := uint64(len(family) - 1)
			devices = append(devices, family[1+(seed+seed/variants)%variants])
		}
	}
	return devices
}
