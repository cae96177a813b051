// Package imports_test holds the directions in which packages may depend on each other.
package imports_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/trefoil/trefoil/"

// rules forbid a package that matches from to depend, however indirectly, on one that matches to.
var rules = []struct{ why, from, to string }{
	{"the IR stands alone", `^internal/ir$`, `^(internal|cl|compiler)\b`},
	{"the middle of the compiler knows neither of its ends", `^internal/ir/`, `^internal/(front|back|runtime|device|tools)/`},
	{"these need only the IR", `^internal/ir/(analysis|pass|interp)$`, `^internal/ir/`},
	{"the optimiser is below those who use it", `^internal/ir/opt$`, `^internal/ir/(check|confine|interp|recursion)`},
	{"instrumentation does not need the interpreter", `^internal/ir/(check|confine)$`, `^internal/ir/interp`},
	{"checked mode is built on confinement", `^internal/ir/confine$`, `^internal/ir/check`},
	{"back ends need only the IR", `^internal/back/`, `^internal/(front|runtime|device|tools)/`},
	{"the front end does not know back ends", `^internal/front($|/(clc|builtins|link|portable)\b)`, `^internal/(back|device)/|^internal/runtime/(core|driver)`},
	{"the vectoriser knows no instruction set", `^internal/back/spmd\b`, `^internal/back/machine\b`},
	{"machine back ends do not know the vectoriser", `^internal/back/machine\b`, `^internal/back/spmd\b`},
	{"their contract knows neither", `^internal/back/target$`, `^internal/back/`},
	{"the vectoriser's stages go one way", `^internal/back/spmd/abi$`, `^internal/back/spmd`},
	{"the vectoriser's stages go one way", `^internal/back/spmd/shape$`, `^internal/back/spmd/(lower|plan|widen)`},
	{"the vectoriser's stages go one way", `^internal/back/spmd/(lower|plan)$`, `^internal/back/spmd/(lower|plan|widen)`},
	{"the vectoriser's stages go one way", `^internal/back/spmd/widen$`, `^internal/back/spmd/lower`},
	{"the allocator knows no instruction set", `^internal/back/machine$`, `^internal/back/machine/`},
	{"core knows no device", `^internal/runtime/core\b`, `^internal/(device|back|runtime/driver)\b`},
	{"core knows no language", `^internal/runtime/core$`, `^internal/front/clc$`},
	{"the tuning policy knows no machine code, threads or OpenCL", `^internal/device/cpu/tune$`, `^internal/(device|runtime|back/machine)\b`},
	{"the APIs are on top", `^internal/`, `^(cl|cmd|compiler|icd|examples)\b`},
	{"a program that imports only these stays static", `^(cl|compiler)$`, `purego|^runtime/cgo$`},
	{"libraries for files are the command's alone", `^(cl|compiler|icd)\b`, `npyio|renameio|natefinch|^golang.org/x/term\b|^encoding/csv$`},
	{"sources need only the Unicode decoders, which have no large tables", `^(cl|compiler|icd)\b`,
		`^golang.org/x/text/(encoding/(charmap|[a-z]*index|japanese|korean|[a-z]*chinese)|unicode|language|collate|message)\b`},
	{"only the ICD needs cgo", `^(cl|cmd|compiler|examples|internal)\b`, `^icd\b`},
	{"these are for tests and generators", `^(cl|cmd|compiler|examples|icd|internal/(ir|back|runtime|device|front/(clc|link)))\b`,
		`^internal/(tools/|ir/pass/passtest$|device/vulkan/vktest$|back/machine/amd64/emulator$)`},
}

func TestDirections(t *testing.T) {
	list := exec.Command("go", "list", "-tags", "icd", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir, list.Env, list.Stderr = "../..", append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=1"), os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules {
		from, to := regexp.MustCompile(rule.from), regexp.MustCompile(rule.to)
		applies := false
		for line := range strings.Lines(string(out)) {
			// The standard library has packages named internal too.
			names := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line, " internal/", " std/"), module, ""))
			if !from.MatchString(names[0]) {
				continue
			}
			applies = true
			for _, dependency := range names[1:] {
				if to.MatchString(dependency) {
					t.Errorf("%s depends on %s, but %s", names[0], dependency, rule.why)
				}
			}
		}
		if !applies {
			t.Errorf("no package matches %s", rule.from)
		}
	}
}
