//go:build unix

package emulator

import (
	"encoding/hex"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// Package amd64 compares each instruction with the processor. These are the
// programs that cannot be tried that way. Each gets in rdi the last 8 bytes
// before a page that faults, which hold the 32-bit numbers 5 and 7.
func TestPrograms(t *testing.T) {
	page := unix.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := unix.Mprotect(memory[2*page:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	const (
		twoLanes   = "b803000000 c5f892c8 " // mov eax, 3; kmovw k1, eax
		threeLanes = "b807000000 c5f892c8 "
		double     = "62f17cc91007 62f17d48fec0 62f17c491107 c3" // zmm0 = [rdi]{k1}{z}; zmm0 += zmm0; [rdi]{k1} = zmm0
	)
	for _, c := range []struct{ name, code, want string }{
		{"idle lanes do not fault", twoLanes + double, "0a0000000e000000"},
		{"an active lane does", threeLanes + double, "invalid memory access"},
		{"a loop of calls", "8b0f e806000000 83c1ff 75f6 c3 83470402 c3", "0500000011000000"},
		{"a constant after the code", "c4e279180505000000 c5f97e07 c3 2a000000", "2a00000007000000"},
		{"a division by zero", "33c9 f7f1 c3", "division by zero"},
		{"an unaligned streaming store", "c5f82b47f0 c3", "not aligned"},
		{"an unknown instruction", "0fa2 c3", "cannot execute cpuid"},
	} {
		code, err := hex.DecodeString(strings.ReplaceAll(c.code, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		// A page ends after each of the code's bytes in turn.
		for split := range code {
			data, entry := memory[2*page-8:2*page], memory[page-split:]
			copy(entry, code)
			copy(data, []byte{5, 0, 0, 0, 7, 0, 0, 0})
			err = Run(hostmem.Address(entry), hostmem.Address(memory[1024:]), hostmem.Address(data))
			got := hex.EncodeToString(data)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("%s, split at %d: got %s, want %s", c.name, split, got, c.want)
			}
		}
	}
}
