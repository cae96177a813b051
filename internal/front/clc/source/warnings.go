package source

import (
	"fmt"
	"slices"
	"sort"
)

// Warnf reports a warning that has no name, so that only a rule for "everything" applies to it.
func (d *Diagnostics) Warnf(pos Pos, format string, args ...any) {
	d.WarnAsf("", pos, format, args...)
}

// WarnAsf reports the warning that clang calls -Wname.
func (d *Diagnostics) WarnAsf(name string, pos Pos, format string, args ...any) {
	switch treatment := d.treatment(name, pos); {
	case d.NoWarnings || treatment == Ignore:
		d.lastKept = false
	case d.WarningsAreErrors && treatment != KeepWarning:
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

// Treatment is what becomes of a warning.
type Treatment uint8

// The treatments.
const (
	Report      Treatment = iota // as an error under -Werror
	KeepWarning                  // even under -Werror
	Ignore
)

// WarningRule is an option or a pragma that names a warning, or a group of warnings.
type WarningRule struct {
	Name      string
	Treatment Treatment
}

// warningGroups lists the other names under which clang knows a warning: its groups, and GCC's names for it.
var warningGroups = map[string][]string{
	"#warnings":        {"cpp"},
	"division-by-zero": {"div-by-zero"},
	"extra-tokens":     {"endif-labels"},
	"ignored-pragmas":  {"pragmas"},
	"implicit-int":     {"implicit", "most", "all"},
	"incompatible-pointer-types-discards-qualifiers": {"incompatible-pointer-types"},
	"int-conversion":     {"int-conversions", "conversion", "non-gcc"},
	"literal-range":      {"non-gcc"},
	"return-type":        {"most", "all"},
	"unknown-attributes": {"attributes"},
}

// rulesFrom holds the rules that are in force from an offset of a file on.
type rulesFrom struct {
	offset int
	rules  []WarningRule
}

// SetWarningRules records the rules that hold from offset to the next such record; a later rule beats an earlier one.
// They are kept by place because later stages warn when the preprocessor has long passed. Calls must come in order of offset.
func (f *File) SetWarningRules(offset int, rules []WarningRule) {
	if len(rules) > 0 || len(f.warningRules) > 0 {
		f.warningRules = append(f.warningRules, rulesFrom{offset, rules})
	}
}

func (d *Diagnostics) treatment(name string, pos Pos) Treatment {
	pos = d.Files.inFile(pos)
	if pos == NoPos {
		return Report
	}
	f, offset := d.Files.locate(pos)
	n := sort.Search(len(f.warningRules), func(i int) bool { return f.warningRules[i].offset > offset })
	if n == 0 {
		return Report
	}
	for _, rule := range slices.Backward(f.warningRules[n-1].rules) {
		if rule.Name == name || rule.Name == "everything" || slices.Contains(warningGroups[name], rule.Name) {
			return rule.Treatment
		}
	}
	return Report
}
