package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"trefoil": main}) }

// runScripts runs the scripts of a directory. They see no vendors' drivers
// unless they ask for them, and can build Go code against this module.
func runScripts(t *testing.T, dir string) {
	module, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	goNames := []string{"GOCACHE", "GOMODCACHE", "GOTOOLCHAIN"}
	goValues, err := exec.Command("go", append([]string{"env"}, goNames...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: func(env *testscript.Env) error {
		for i, value := range strings.Split(strings.TrimSpace(string(goValues)), "\n") {
			env.Setenv(goNames[i], value)
		}
		env.Setenv("MODULE", module)
		env.Setenv("TREFOIL_CPU", os.Getenv("TREFOIL_CPU"))
		env.Setenv("OCL_ICD_VENDORS", env.WorkDir)
		return nil
	}})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }
