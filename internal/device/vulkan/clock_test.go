package vulkan

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestClockKeepsDurationsWithinWhatTheHostSaw(t *testing.T) {
	c := clock{period: 2, mask: 0xffff}
	for _, step := range []struct {
		what   string
		ticks  []uint64
		during [2]uint64
		want   []uint64
	}{
		{"the first batch", []uint64{100, 110, 115, 130}, [2]uint64{1000, 1100}, []uint64{1040, 1060, 1070, 1100}},
		{"one seen late", []uint64{200, 210}, [2]uint64{1200, 9000}, []uint64{1240, 1260}},
		{"one seen sooner than expected", []uint64{5000, 5010}, [2]uint64{10000, 10850}, []uint64{10830, 10850}},
		{"a clock that has fallen behind", []uint64{6000, 6010}, [2]uint64{13000, 14000}, []uint64{13000, 13020}},
		{"a counter that wraps", []uint64{0xfffe, 3}, [2]uint64{20000, 200000}, []uint64{132068, 132078}},
	} {
		var got []uint64
		for _, times := range c.place(step.ticks, core.Interval{Start: step.during[0], End: step.during[1]}) {
			got = append(got, times.Start, times.End)
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("%s: got %v, want %v", step.what, got, step.want)
		}
	}
}
