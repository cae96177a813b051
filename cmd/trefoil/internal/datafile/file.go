package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trefoil/trefoil/cmd/trefoil/internal/atomicfile"
)

type format struct {
	decode func(data []byte, e Element) (*Array, error)
	encode func(a *Array) ([]byte, error)
}

func formatOf(path string, d Dialect) (format, error) {
	text := func(separator byte) format {
		return format{
			func(data []byte, e Element) (*Array, error) { return decodeCSV(data, e, d) },
			func(a *Array) ([]byte, error) { return a.Text(separator), nil },
		}
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return format{decodeNPY, encodeNPY}, nil
	case ".png":
		return format{decodePNG, encodePNG}, nil
	case ".csv":
		return text(','), nil
	case ".tsv":
		return text('\t'), nil
	case ".txt":
		return text(' '), nil
	case ".raw", ".bin":
		return format{decodeRaw, func(a *Array) ([]byte, error) { return a.Data, nil }}, nil
	}
	return format{}, fmt.Errorf("%s: the name must end in .npy, .csv, .tsv, .txt, .png, .raw or .bin", path)
}

// Load reads a file, in the format that its name ends with. Only tables have a dialect.
func Load(path string, e Element, d Dialect) (*Array, error) {
	f, err := formatOf(path, d)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	a, err := f.decode(data, e)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// CheckName reports whether Save knows the format of a name and can find its directory.
func CheckName(path string) error {
	if _, err := formatOf(path, Dialect{}); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Save writes a file whole, or leaves the old one as it was.
func Save(path string, a *Array) error {
	f, err := formatOf(path, Dialect{})
	if err != nil {
		return err
	}
	data, err := f.encode(a)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, data)
}

// checkMisnamed refuses a file that says that it has another format.
func checkMisnamed(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte(npyMagic)):
		return errors.New("it is a NumPy file, so its name must end in .npy")
	case bytes.HasPrefix(data, []byte(pngMagic)):
		return errors.New("it is a PNG file, so its name must end in .png")
	}
	return nil
}

func decodeRaw(data []byte, e Element) (*Array, error) {
	if err := checkMisnamed(data); err != nil {
		return nil, err
	}
	if len(data) == 0 || len(data)%e.Size != 0 {
		return nil, fmt.Errorf("%d bytes do not make whole elements of %s, which has %d", len(data), e.Name, e.Size)
	}
	return &Array{Element: e, Shape: []int{len(data) / e.Size}, Data: data}, nil
}
