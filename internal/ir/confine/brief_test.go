package confine_test

import (
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

func TestOnlyBriefLaunchesGiveUpTheirProofs(t *testing.T) {
	device := &spy{Backend: cpu.New(cpu.Config{})}
	build(t, device, "k.cl", `KERNEL(k) { out[I] = 1; }`)
	index := device.module.FuncNamed("k")
	k := confine.Analyse(opt.Prepare(device.module, index, opt.Options{KeepsStrays: true}), index)
	// Any proof takes longer than this compile.
	isProved := func(items uint64, took time.Duration) bool {
		l := usualLaunch()
		l.Global[0] = items
		defer k.Ran(items, took)
		return k.ForNew(l, time.Nanosecond) != k.ForAny()
	}
	for i, step := range []struct {
		items uint64
		took  time.Duration
		want  bool
	}{{40, time.Hour, true}, {41, time.Hour, true}, {30, 0, true}, {29, 0, false}, {31, time.Hour, true}, {20, time.Hour, false}, {21, time.Hour, true}} {
		if got := isProved(step.items, step.took); got != step.want {
			t.Errorf("launch %d is proved: %v", i, got)
		}
	}
}
