package cl_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// onOurDevices gives the test what each of Trefoil's devices prints.
func onOurDevices(t *testing.T, test func(f fixture, output *bytes.Buffer)) {
	onEachDevice(t, func(f fixture) {
		if f.ours() {
			var output bytes.Buffer
			f.c.SetOutput(&output)
			test(f, &output)
		}
	})
}

func TestPrintfStringsAndFormats(t *testing.T) {
	cases := []struct{ body, want string }{
		{`printf("%-4d|%#x|%%|%v2hhx|%.1v2hlf", one, 255, (uchar2)(1, 171), (float2)(1, 2));`, "1   |0xff|%|1,ab|1.0,2.0"},
		{`printf("%s", names[one]);`, "bb"},
		{`show("<%s>", "x");`, "<x>"},
		{`printf("%s %s", text, given);`, "host host"},
		{`char s[3] = {'n', '0' + one}; printf("%s", s); s[0] = 'm'; printf("%3s", s);`, "n1 m1"},
		{`local char s[2]; s[0] = 'k' + one, s[1] = 0; printf("%s", s);`, "l"},
		{`constant char *f = "v%d"; printf(f, one);`, "v1"},
		{`printf(formats[one], 7);`, "b7"},
		{`printf(one ? "y%d" : "n%d", 7);`, "y7"},
		{`printf(given);`, "host"},
		{`char f[] = "%d%d"; f[3] = 'r' + one; printf(f, 2, text);`, "2host"},
		// None of these may read past what it prints.
		{`char s[2] = {'a', 'a' + one}; printf("%.2s %*.*s %%s %.0s", s, 2, one, s, text + (1L << 40));`, "ab  a %s "},
		{`char s[2] = {'a', 'a' + one}; printf(one ? "%.2s %*.*s %%s %.0s %p" : "", s, 2, one, s, text + (1L << 40), (global char *)16);`, "ab  a %s  0x10"},
		{`printf("%p %s", (global char *)0x1230 + one, (global char *)0 + one - 1);`, "0x1231 (null)"},
	}
	source := `constant char *constant names[] = {"a", "bb"};
		constant char *constant formats[] = {"a%d", "b%d"};
		void show(constant char *format, constant char *s) { printf(format, s); }`
	for i, c := range cases {
		source += fmt.Sprintf("\nkernel void k%d(global char *text, constant char *given, int one) { %s }", i, c.body)
	}
	onOurDevices(t, func(f fixture, output *bytes.Buffer) {
		p, text := must(f.c.Build(source))(f), bufferOf[int8](f, 'h', 'o', 's', 't', 0)
		for i, c := range cases {
			output.Reset()
			f.run(p.Call(fmt.Sprint("k", i), cl.Global(1), text, text, 1))
			if output.String() != c.want {
				f.Errorf("%s\n got %q\nwant %q", c.body, output, c.want)
			}
		}
	})
}

func TestPrintfCopiesEachWorkItemsString(t *testing.T) {
	onOurDevices(t, func(f fixture, output *bytes.Buffer) {
		f.run(must(f.c.Build(`kernel void k() {
			char s[40];
			int n = get_global_id(0);
			for (int i = 0; i < 40; i++) s[i] = i < n ? 'x' : 0;
			printf("%s\n", s);
		}`))(f).Call("k", cl.Global(37)))
		got, want := slices.Sorted(strings.Lines(output.String())), make([]string, 37)
		for n := range want {
			want[n] = strings.Repeat("x", n) + "\n"
		}
		equal(f, got, want)
	})
}

func TestPrintfLosesNothingPastThePromisedBuffer(t *testing.T) {
	onOurDevices(t, func(f fixture, output *bytes.Buffer) {
		const recordSize = 32
		lines := int(2 * f.device.PrintfBuffer / recordSize)
		f.run(must(f.c.Build(`kernel void k() { printf("%d\n", (int)get_global_id(0)); }`))(f).Call("k", cl.Global(lines)))
		var got []int32
		for word := range strings.FieldsSeq(output.String()) {
			got = append(got, int32(must(strconv.Atoi(word))(f)))
		}
		slices.Sort(got)
		if !slices.Equal(got, count(lines)) {
			f.Errorf("got %d lines, want each of %d", len(got), lines)
		}
	})
}

func TestPrintfKeepsTheOrderOfLaunches(t *testing.T) {
	onOurDevices(t, func(f fixture, output *bytes.Buffer) {
		programs := []*cl.Program{
			must(f.c.Build(`kernel void k(int n) { printf("a%d ", n); }`))(f),
			must(f.c.Build(`kernel void k(int n) { printf("b%d ", n); }`))(f),
		}
		var launches []cl.Command
		var want strings.Builder
		for n := range 100 {
			launches = append(launches, programs[n%2].Call("k", cl.Global(1), n))
			fmt.Fprintf(&want, "%c%d ", 'a'+n%2, n)
		}
		f.run(launches...)
		equal(f, output.String(), want.String())
	})
}

type fullDisk struct{}

var errFullDisk = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFullDisk }

func TestOutputThatCannotBeWrittenFailsTheLaunch(t *testing.T) {
	onOurDevices(t, func(f fixture, output *bytes.Buffer) {
		x := bufferOf[int32](f, 0, 0)
		say := must(f.c.Build(`kernel void say(global int *x) { printf("."); x[get_global_id(0)]++; }`))(f).Call("say", cl.Global(2), x)
		f.c.SetOutput(fullDisk{})
		f.fails(say, errFullDisk, "kernel say: output of printf was lost")
		f.c.SetOutput(output)
		f.run(say)
		equal(f, output.String(), "..")
		equal(f, contents(f, x), []int32{2, 2})
	})
}
