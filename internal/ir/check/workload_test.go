package check_test

import (
	"cmp"
	"encoding/binary"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func workloadFiles() []string {
	return append(must(filepath.Glob("../../../bench/yardstick/kernels/*.cl")), must(filepath.Glob("../../../bench/workloads/*.cl"))...)
}

// workload is a kernel in the format that the yardstick's README gives.
type workload struct {
	queue                       *core.Queue
	file, source, name, options string
	constants                   map[string]string
	core.NDRange
	args []func(*core.Kernel) (core.Arg, error)
}

var (
	identifier = regexp.MustCompile(`\b[A-Z]+\b`)
	suffixes   = regexp.MustCompile(`(\d)([KM])\b`)
	typeSizes  = map[string]int{"char": 1, "uchar": 1, "int": 4, "uint": 4, "float": 4, "ulong": 8, "double": 8}
)

func (w *workload) expand(text string) string {
	text = suffixes.ReplaceAllString(text, "$1*$2")
	return "(" + identifier.ReplaceAllStringFunc(text, func(name string) string { return w.constants[name] }) + ")"
}

func (w *workload) number(text string) float64 {
	x, _ := constant.Float64Val(must(types.Eval(token.NewFileSet(), nil, token.NoPos, "1.0*"+w.expand(text))).Value)
	return x
}

// readWorkload prefers the constants given to the file's. M scales most of the large buffers.
func readWorkload(t testing.TB, q *core.Queue, file string, given map[string]string) *workload {
	w := &workload{queue: q, file: file, source: string(must(os.ReadFile(file))), constants: map[string]string{"K": "1024.0", "M": "1048576.0"}}
	maps.Copy(w.constants, given)
	for line := range strings.Lines(w.source) {
		_, directive, _ := strings.Cut(line, "* @")
		switch words := strings.Fields(directive + " ."); words[0] {
		case "kernel":
			w.name = words[1]
		case "options":
			w.options = strings.TrimPrefix(directive, "options")
		case "let":
			w.constants[words[1]] = cmp.Or(given[words[1]], "(1.0*"+w.expand(words[2])+")")
		case "global":
			w.Dims = len(words) - 2
			for d := range w.Dims {
				w.Global[d] = uint64(w.number(words[1+d]))
			}
		case "local":
			for d := 0; d < w.Dims && words[1] != "none"; d++ {
				w.Local[d] = uint64(w.number(words[1+d]))
			}
		case "arg":
			w.addArg(t, words[1:len(words)-1])
		}
	}
	return w
}

func (w *workload) addArg(t testing.TB, words []string) {
	index, context := len(w.args), w.queue.Context
	var mem *core.Mem
	arg := func(k *core.Kernel) (core.Arg, error) { return k.MemArg(index, mem) }
	switch size := typeSizes[words[1]]; words[0] {
	case "scalar":
		arg = func(k *core.Kernel) (core.Arg, error) {
			return k.ValueArg(index, encode(nil, words[1], w.number(words[2])))
		}
	case "local":
		arg = func(k *core.Kernel) (core.Arg, error) { return k.LocalArg(index, uint64(size*int(w.number(words[2])))) }
	case "image":
		const rgba, unormInt8 = 0x10b5, 0x10d2
		shape := core.ImageDesc{Kind: ir.Image2D, Width: uint64(w.number(words[3])), Height: uint64(w.number(words[4]))}
		mem = must(context.NewImage(0, core.ImageFormat{Order: rgba, Type: unormInt8}, shape, nil))
	default:
		count, flags := int(w.number(words[2])), core.MemReadWrite
		if words[0] == "in" {
			flags = core.MemReadOnly
		}
		mem = must(context.NewBuffer(flags, uint64(size*count), nil))
		if len(words) > 3 {
			data, element := mem.Host()[:0], w.filler(words[3], words[4:])
			for i := range count {
				data = encode(data, words[1], element(float64(i)))
			}
		}
	}
	w.args = append(w.args, arg)
	if mem != nil {
		t.Cleanup(func() { must(0, mem.Release()) })
	}
}

func (w *workload) filler(kind string, words []string) func(i float64) float64 {
	var p [3]float64
	for i, word := range words {
		p[i] = w.number(word)
	}
	random := rand.New(rand.NewPCG(1, uint64(len(w.args)))).Float64
	return map[string]func(float64) float64{
		"zeros":   func(float64) float64 { return 0 },
		"bits":    func(float64) float64 { return random() * (1 << 53) },
		"uniform": func(float64) float64 { return p[0] + random()*(p[1]-p[0]) },
		"range":   func(float64) float64 { return p[0] + random()*(p[1]-p[0]) },
		"steps":   func(i float64) float64 { return (i + random()) * p[0] },
		"band":    func(i float64) float64 { return float64(int(i/p[0]+random()*p[1]) % int(p[2])) },
	}[kind]
}

func encode(to []byte, typeName string, x float64) []byte {
	bits := uint64(int64(x))
	switch typeName {
	case "float":
		bits = uint64(math.Float32bits(float32(x)))
	case "double":
		bits = math.Float64bits(x)
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	return append(to, word[:typeSizes[typeName]]...)
}

// launcher builds the workload, and returns a function that times one launch.
func (w *workload) launcher(t testing.TB, options string) func() time.Duration {
	k := must(build(t, w.queue, w.file, w.source, w.options+options).NewKernel(w.name))
	var args []core.Arg
	for _, arg := range w.args {
		args = append(args, must(arg(k)))
	}
	return func() time.Duration {
		start := time.Now()
		if err := launch(w.queue, k, args, w.NDRange); err != nil {
			t.Fatal(err)
		}
		return time.Since(start)
	}
}

func TestTheWorkloadsHaveNoMistakes(t *testing.T) {
	q := newQueue(t, cpu.BestInstructionSet())
	for _, file := range workloadFiles() {
		t.Run(filepath.Base(file), func(t *testing.T) {
			w := readWorkload(t, q, file, map[string]string{"M": "16384.0"})
			// A few groups keep this quick; BenchmarkCost runs them all.
			for d := range w.Dims {
				w.Global[d] = min(w.Global[d], 2*max(w.Local[d], 16))
			}
			w.launcher(t, races)()
		})
	}
}

// BenchmarkCost reports the run time in checked mode over that without.
func BenchmarkCost(b *testing.B) { benchmark(b, checked) }

// BenchmarkRaces is BenchmarkCost with races found too.
func BenchmarkRaces(b *testing.B) { benchmark(b, races) }

func benchmark(b *testing.B, mode string) {
	q, logs, count := newQueue(b, cpu.BestInstructionSet()), 0.0, 0.0
	for _, file := range workloadFiles() {
		b.Run(filepath.Base(file), func(b *testing.B) {
			w := readWorkload(b, q, file, nil)
			plain, slow := w.launcher(b, ""), w.launcher(b, mode)
			least, leastChecked := plain(), slow()
			for b.Loop() {
				least, leastChecked = min(least, plain()), min(leastChecked, slow())
			}
			ratio := float64(leastChecked) / float64(least)
			b.ReportMetric(ratio, "times")
			logs, count = logs+math.Log(ratio), count+1
		})
	}
	b.Logf("geometric mean: %.2f times", math.Exp(logs/count))
}
