package portable

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
)

// warnings returns the places of a source's #warning lines, or its error.
func warnings(text string, headers fs.FS) string {
	_, log, err := clc.Source{Name: "src/main.cl", Text: text, FS: headers}.Compile(front.Request{
		Target:  options.Target{AddressBits: 64},
		Options: &options.Options{Version: options.CL12, IncludeDirs: []string{"lib"}},
	})
	places := fmt.Sprint(err)
	for _, d := range log.Diagnostics {
		places += fmt.Sprint(" ", d.Position)
	}
	return places
}

func TestInliningChangesNoMessage(t *testing.T) {
	headers := fstest.MapFS{
		"src/a.h":    {Data: []byte("\ufeff#ifndef A\r\n#define A\r\n#include <b.h>\r\n#warning a\r\n#endif")},
		"lib/b.h":    {Data: []byte("#pragma once\n#include \"../src/a.h\"\n#warning b\n")},
		"lib/a.h":    {Data: []byte("#warning other\n")},
		"lib/next.h": {Data: []byte("#warning first\n#include_next \"next.h\"\n")},
		"next.h":     {Data: []byte("#warning second\n")},
		"src/wide.h": {Data: []byte("\xff\xfe\r\x00#\x00w\x00a\x00r\x00n\x00i\x00n\x00g\x00")},
		"src/open.h": {Data: []byte("#warning open // \\")},
	}
	for _, text := range []string{
		"#include \"a.h\"\n#include <b.h>\n#include <a.h>\n",
		" # include\"a.h\" // why\n",
		"#include <b.h> /* why */\n",
		"#include <b.h> /* why,\nat length */\n",
		"/* why,\nat length */ #include <b.h>\n",
		"#if 0\n#include \"a.h\"\n#else\n#warning else\n#endif\n",
		"#if 0\n#include \"a.h\"\n#include \"absent.h\"\n#endif /* why,\nat length */\n",
		"/*\n#include \"a.h\"\n*/\n// /*\n#include <a.h>\n",
		"constant char text[] = \"\\\"/*\";\n#include <a.h>\n",
		"#define LONG \\\n#include <a.h>\n",
		"#include \\\n<a.h>\n",
		"#include \"open.h\"\n",
		"#include <next.h>\n",
		"#include \"wide.h\"\r",
		"#include \"absent.h\"\n",
	} {
		text += "#warning end\n"
		inlined, err := Inline(headers, "src/main.cl", text, []string{"lib"})
		if got, want := warnings(inlined, fstest.MapFS{}), warnings(text, headers); err != nil || got != want {
			t.Errorf("%q gives %s, and inlined %s (error %v):\n%s", text, want, got, err, inlined)
		}
	}
}

func TestExplosionIsRefused(t *testing.T) {
	headers := fstest.MapFS{"40": {Data: []byte("/*" + strings.Repeat(" ", 1<<20) + "*/")}}
	for i := range 40 {
		headers[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "#include <%d>\n#include <%[1]d>\n", i+1)}
	}
	if _, err := Inline(headers, "main.cl", "#include <0>", nil); err == nil {
		t.Error("there was no error")
	}
}
