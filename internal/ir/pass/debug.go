package pass

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/trefoil/trefoil/internal/ir"
)

var debugWords = sync.OnceValue(func() []string {
	return strings.FieldsFunc(os.Getenv("TREFOIL_DEBUG"), func(c rune) bool { return c == ',' })
})

// Debugging reports whether TREFOIL_DEBUG, a list with commas, has the word.
func Debugging(word string) bool { return slices.Contains(debugWords(), word) }

// DebugSetting returns what follows "name=" in TREFOIL_DEBUG, or "".
func DebugSetting(name string) string {
	for _, word := range debugWords() {
		if value, found := strings.CutPrefix(word, name+"="); found {
			return value
		}
	}
	return ""
}

// Dump prints what a pass has made of a function, if TREFOIL_DEBUG asks for that.
func Dump(pass string, text func() string) {
	if Debugging("dump") || Debugging("dump-"+pass) {
		fmt.Fprintf(os.Stderr, "; after %s\n%s\n", pass, text())
	}
}

func inspect(pass string, m *ir.Module, f *ir.Func) {
	Dump(pass, func() string { return m.FuncString(f, false) })
	if Debugging("verify") {
		if err := ir.VerifyFunc(m, f); err != nil {
			panic(err)
		}
	}
}
