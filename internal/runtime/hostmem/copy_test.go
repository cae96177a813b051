package hostmem

import (
	"bytes"
	"slices"
	"testing"
)

func TestCopyIsTheBuiltInCopy(t *testing.T) {
	original := make([]byte, 8*cachedPiece)
	for i := range original {
		original[i] = byte(i % 251)
	}
	for _, size := range []int{0, 1, cachedPiece, 2*cachedPiece + 5} {
		for _, shift := range []int{-3 * cachedPiece, -7, 0, 7, 3 * cachedPiece} {
			got, want, from := slices.Clone(original), slices.Clone(original), 3*cachedPiece-1
			to := max(from+shift, 0)
			Copy(got[to:], got[from:][:size])
			copy(want[to:], want[from:][:size])
			if !bytes.Equal(got, want) {
				t.Errorf("%d bytes moved by %d differ", size, shift)
			}
		}
	}
}
