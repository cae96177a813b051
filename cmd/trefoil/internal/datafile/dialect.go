package datafile

import (
	"errors"
	"fmt"
	"strconv"
)

// Dialect is what a user has said about a table. Whatever is left unsaid comes
// from the file, or is an error if the file could mean two things.
type Dialect struct {
	header      *int // lines before the data
	separator   rune
	decimalMark string
	skipColumns int
	missing     string // a number, or skipEmptyRows
}

const (
	// blanks, as a separator, stands for any run of spaces.
	blanks = ' '
	// noSeparator splits nothing, since no table has this character.
	noSeparator   = '\ufffe'
	skipEmptyRows = "skip"
)

// Option is one thing that can be said about a table. Errors refer to it as a flag, --Name.
type Option struct {
	Name, Usage string
	Set         func(d *Dialect, value string) error
}

// Options are all that a Dialect can be told.
var Options = []Option{
	{"header", "a table's first `N` lines are titles and headings", func(d *Dialect, value string) error {
		n, err := parseCount(value)
		d.header = &n
		return err
	}},
	{"separator", "the `MARK` between a table's columns: comma, semicolon, tab, space, bar or none", func(d *Dialect, value string) error {
		d.separator = map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', "space": blanks, "bar": '|', "none": noSeparator}[value]
		if d.separator == 0 {
			return errors.New("it must be comma, semicolon, tab, space, bar or none")
		}
		return nil
	}},
	{"decimal", "a table's decimal `MARK`, point or comma; the other may group thousands", func(d *Dialect, value string) error {
		d.decimalMark = map[string]string{"point": ".", "comma": ","}[value]
		if d.decimalMark == "" {
			return errors.New("it must be point or comma")
		}
		return nil
	}},
	{"skip-columns", "leave out a table's first `N` columns, such as row numbers", func(d *Dialect, value string) (err error) {
		d.skipColumns, err = parseCount(value)
		return err
	}},
	{"missing", "the `NUMBER` for a table's missing values, such as nan; or skip, to leave out empty rows", func(d *Dialect, value string) error {
		d.missing = value
		if value != skipEmptyRows && !isNumber(value) {
			return fmt.Errorf("it must be a number, nan or %s", skipEmptyRows)
		}
		return nil
	}},
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, errors.New("it must be 0 or a positive whole number")
	}
	return int(n), nil
}
