package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDisassemble(t *testing.T) {
	code := "\x74\x0a" + "\x62\xf1\x7c\x48\x58\x0d\x40\x00\x00\x00" + "\xc5\xf8\x77" + "\xc3" + "\xeb\xee" + "\x62"
	want := `   0x0  jz 0xc
   0x2  vaddps zmm1, zmm0, zmmword ptr [rip+0x40]
   0xc  vzeroupper
   0xf  ret
  0x10  jmp 0x0
  0x12  .byte 0x62
`
	if diff := cmp.Diff(want, disassemble([]byte(code))); diff != "" {
		t.Error(diff)
	}
}
