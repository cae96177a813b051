package main

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func TestFindsAStep(t *testing.T) {
	step := &image.Gray{Pix: bytes.Repeat([]byte{0, 0, 0, 50, 50, 50}, 3), Stride: 6, Rect: image.Rect(0, 0, 6, 3)}
	var data bytes.Buffer
	if err := png.Encode(&data, step); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "step.png")
	if err := errors.Join(os.WriteFile(path, data.Bytes(), 0o666), filterFile(path, path)); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := png.Decode(bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range []uint32{0, 0, 200, 200, 0, 0} {
		if red, _, _, _ := got.At(x, 1).RGBA(); red>>8 != want {
			t.Errorf("column %d is %d, want %d", x, red>>8, want)
		}
	}
}
