package profile

import (
	"context"
	"runtime/pprof"
	"strings"
	"testing"
)

// ownLabels returns what Go's own profiler says of this goroutine's labels.
func ownLabels(t *testing.T) string {
	var text strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&text, 1); err != nil {
		t.Fatal(err)
	}
	for entry := range strings.SplitSeq(text.String(), "\n\n") {
		if strings.Contains(entry, "ownLabels") {
			_, labels, _ := strings.Cut(entry, "# labels: ")
			labels, _, _ = strings.Cut(labels, "\n")
			return labels
		}
	}
	t.Fatal("this goroutine is not in the profile")
	return ""
}

func TestTheKernelJoinsTheCallersLabels(t *testing.T) {
	var labeller Labeller
	for _, test := range []struct {
		callers []string
		want    string
	}{
		{nil, `{"cl_kernel":"saxpy"}`},
		{[]string{"user", "ann", "app", "x"}, `{"app":"x", "cl_kernel":"saxpy", "user":"ann"}`},
		{[]string{"user", "bob"}, `{"cl_kernel":"saxpy", "user":"bob"}`},
		{[]string{KernelKey, "other"}, `{"cl_kernel":"saxpy"}`},
		{nil, `{"cl_kernel":"saxpy"}`},
	} {
		ctx := context.Background()
		if test.callers != nil {
			ctx = pprof.WithLabels(ctx, pprof.Labels(test.callers...))
		}
		pprof.SetGoroutineLabels(ctx)
		before := ownLabels(t)
		previous := Current()
		labeller.Labels("saxpy").Apply()
		if got := ownLabels(t); got != test.want {
			t.Errorf("over %q the labels are %s, want %s", test.callers, got, test.want)
		}
		previous.Apply()
		if after := ownLabels(t); after != before {
			t.Errorf("the labels were %s, and are now %s", before, after)
		}
		if n := testing.AllocsPerRun(10, func() { labeller.Labels("saxpy") }); n != 0 {
			t.Errorf("over %q, labelling again allocates %v times", test.callers, n)
		}
	}
}
