//go:build tools && linux

package manual_test

import "regexp"

// A standIn rewrites the commands that cannot run in a test as they are written.
type standIn struct{ why, pattern, replacement string }

// standIns apply in order, each to the result of the last.
var standIns = []standIn{
	{"DESTDIR is set, so nothing needs root", `\bsudo `, ``},
	{"the system must stay as it is", `\bapt install`, `apt install --simulate`},
	{"these suites would run twice, or need outside programs", `^make (test|lint|bench|cts)\b`, `make --dry-run CTS=DIR $1`},
	{"make test runs these packages", `\bgo test(( -race| -tags \S+| \./\S+)*)$`, `go test -n$1`},

	{"only the name of a command", `^go (\w+)$`, `go help $1`},
	{"only the name of a command, or its synopsis", `^((?:build/)?trefoil \w+)($| (-- )?\[?[A-Z]{3}.*)`, `$1 --help$2`},
	{"the module comes from this copy", `^go get `, `cd "$$USER_MODULE" && go get `},

	{"a small size", `-kernels \d+`, `-kernels 2`},
	{"a small size", `-samples \d+`, `-samples 20`},
	{"a small size", `--frames \d+`, `--frames 3`},
	{"one round", `^(.*\bgo test .*-bench .*)`, `$1 -benchtime 1x`},
	{"one workload", `'Cost\|Races'`, `'(Cost|Races)/saxpy'`},

	{"an ellipsis for the implementations", `yardstick …`, `yardstick --icd trefoil=build/libtrefoil.so $$(bench/peers)`},
	{"Debian's PoCL for the peers", `\$\(bench/peers\)|--icd nvidia=\S+`, `--icd pocl=/etc/OpenCL/vendors/pocl.icd`},
	{"no GPU", `--device gpu`, `--device cpu`},
	{"those cores may be absent", `^taskset -c \S+ `, ``},
	{"one small workload", `^bench/yardstick/yardstick .*`, `$0 --only saxpy --set N=4096`},
	{"it needs gigabytes and a minute", `^clpeak .*`, `$0 --help`},

	{"there may be fewer cores than ranks", `--bind-to core`, `--oversubscribe --bind-to core:overload-allowed`},
	{
		"the window is on a virtual display, and must stay open until it is stopped",
		`^go run (\./examples/balls)(( --(count|vertices|physics|seed) \S+)*)$`,
		`go build $1 && { xvfb-run -a timeout 3 ./balls$2 && false || [ $$? = 124 ]; }`,
	},
}

// rewrite applies the stand-ins to a command.
func rewrite(command string) string {
	for _, s := range standIns {
		command = regexp.MustCompile(s.pattern).ReplaceAllString(command, s.replacement)
	}
	return command
}

// machineSpecific is the part of a command's output that is not compared:
// times, the processor's name, and the devices that there happen to be.
var machineSpecific = regexp.MustCompile(`(?m)[\d.]+ ms( on .*)?|^\d+  .* [GM]iB .*|^not available: .*`)
