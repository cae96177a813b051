//go:build tools

package amd64

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	objdumpLine    = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\t([^#\n]*)`)
	objdumpName    = regexp.MustCompile(`^(lock )?(?:rex\S* |\{evex\} )?(\w+) *(.*?) *$`)
	objdumpMask    = regexp.MustCompile(`\{(k\d)\}`)
	objdumpAddress = regexp.MustCompile(`^(?:(\w+) (?:PTR|BCST) )?\[(\w+)(?:\+(\w+)\*(\d))?(?:([-+])0x(\w+))?\]`)
	objdumpSizes   = map[string]int{"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "XMMWORD": 16, "YMMWORD": 32, "ZMMWORD": 64}
)

func hexadecimal(digits string) int32 {
	n, _ := strconv.ParseUint(digits, 16, 64)
	return int32(n)
}

func listWithObjdump(text string) listing {
	parts := objdumpName.FindStringSubmatch(text)
	if parts == nil {
		return listing{}
	}
	l, mask := listing{name: parts[2]}, ""
	if m := objdumpMask.FindStringSubmatch(text); m != nil {
		mask = m[1]
	}
	l.suffixes = suffixes(mask, strings.Contains(text, "{z}"), strings.Contains(text, "BCST"), parts[1] != "")
	for word := range strings.FieldsFuncSeq(parts[3], func(c rune) bool { return c == ',' }) {
		word, _, _ = strings.Cut(word, "{")
		if m := objdumpAddress.FindStringSubmatch(word); m != nil {
			base, _ := parseRegister(m[2])
			index, size := parseRegister(m[3])
			displacement := hexadecimal(m[6])
			if m[5] == "-" {
				displacement = -displacement
			}
			l.widest = max(l.widest, objdumpSizes[m[1]])
			if strings.HasPrefix(index, "v") {
				l.widest = max(l.widest, size)
			}
			l.operands = append(l.operands, addressWord(base, index, int(hexadecimal(m[4])), displacement))
		} else if digits, ok := strings.CutPrefix(word, "0x"); ok {
			l.operands = append(l.operands, strconv.Itoa(int(hexadecimal(digits))))
		} else {
			l.addRegister(word)
		}
	}
	return l
}

func TestEncodingsAgreeWithObjdump(t *testing.T) {
	// Each sample starts a slot of its own, so one of the wrong length spoils no other.
	const slot, nop = 32, "\x90"
	all, file := samples(), filepath.Join(t.TempDir(), "code")
	var code []byte
	for _, s := range all {
		code = append(append(code, s.code...), strings.Repeat(nop, slot-len(s.code))...)
	}
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Fatal("objdump: ", err)
	}
	texts := map[int]string{}
	for line := range strings.Lines(string(out)) {
		if m := objdumpLine.FindStringSubmatch(line); m != nil {
			texts[int(hexadecimal(m[1]))] = m[2]
		}
	}
	byRow(t, all, func(t *testing.T, i int) {
		s, text := &all[i], texts[i*slot]
		if texts[i*slot+len(s.code)] != "nop" {
			t.Fatalf("% x is %s, of another length", s.code, text)
		}
		s.check(t, listWithObjdump(text), text)
	})
}
