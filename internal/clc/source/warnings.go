package source

import (
	"fmt"
	"slices"
	"sort"
)

// Warnf reports a warning that has no name, so that only "everything" silences it.
func (d *Diagnostics) Warnf(pos Pos, format string, args ...any) {
	d.WarnAsf("", pos, format, args...)
}

// WarnAsf reports the warning that clang calls -Wname.
func (d *Diagnostics) WarnAsf(name string, pos Pos, format string, args ...any) {
	switch {
	case d.NoWarnings || d.isSilent(name, pos):
		d.lastKept = false
	case d.WarningsAreErrors:
		d.Errorf(pos, format, args...)
	default:
		d.Advisef(pos, format, args...)
	}
}

// Advisef reports a warning that stays one under -Werror.
func (d *Diagnostics) Advisef(pos Pos, format string, args ...any) {
	d.lastKept = false
	if !d.NoWarnings && !d.stopped && d.warnings < maxWarnings {
		d.warnings++
		d.add(Warning, pos, fmt.Sprintf(format, args...))
	}
}

// AllWarnings is the name that stands for every warning.
const AllWarnings = "everything"

// silence is the set of warnings that are not reported from an offset of a file on.
type silence struct {
	offset int
	names  []string
}

// Silence records which warnings are not reported from offset to the next such record. It is kept by place
// because later stages warn when the preprocessor has long passed. Calls must come in order of offset.
func (f *File) Silence(offset int, names []string) {
	if len(names) > 0 || len(f.silences) > 0 {
		f.silences = append(f.silences, silence{offset, names})
	}
}

func (d *Diagnostics) isSilent(name string, pos Pos) bool {
	pos = d.Files.inFile(pos)
	if pos == NoPos {
		return false
	}
	f, offset := d.Files.locate(pos)
	n := sort.Search(len(f.silences), func(i int) bool { return f.silences[i].offset > offset })
	return n > 0 && (slices.Contains(f.silences[n-1].names, name) || slices.Contains(f.silences[n-1].names, AllWarnings))
}
