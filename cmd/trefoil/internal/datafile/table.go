package datafile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// row is a record of a table. A blank line has no cells.
type row struct {
	line  int
	cells []string
}

// width returns the number of cells up to the last that is not empty.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r row) isEmpty() bool { return r.width() == 0 }

func (r row) isSplit() bool { return len(r.cells) > 1 && !r.isEmpty() }

// table is a text file on its way to numbers.
type table struct {
	Dialect
	isSeparatorGuessed bool

	rows    []row // of data
	heading *row  // the last that was recognised
	columns int   // of numbers, so without those that are skipped
	notes   []string
}

// commentMark replaces "# ". As csv.Reader.Comment, a bare # would also drop rows that start with #N/A.
const commentMark = '\uffff'

// lineEnds knows \r\r\n, which Python's csv module writes on Windows.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// readTable splits a file into cells, and sets its titles and headings apart.
func readTable(data []byte, d Dialect) (*table, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not text, or is UTF-16 without a byte-order mark; save it as CSV in UTF-8")
	}
	lines := strings.Split(lineEnds.Replace(string(data)), "\n")
	for i, line := range lines {
		lines[i] = strings.Trim(line, " \u00a0")
		if line == "#" || strings.HasPrefix(line, "# ") {
			lines[i] = string(commentMark)
		}
	}
	if hint, ok := strings.CutPrefix(lines[0], "sep="); ok && len(hint) == 1 { // Excel's
		lines[0] = string(commentMark)
		if d.separator == 0 {
			d.separator = rune(hint[0])
		}
	}
	text := strings.Join(lines, "\n")
	for _, separator := range d.possibleSeparators(text) {
		t, err := splitTable(text, lines, d, separator)
		if err != nil || !t.isSeparatorGuessed || slices.ContainsFunc(t.rows, row.isSplit) {
			return t, err
		}
	}
	return splitTable(text, lines, d, blanks)
}

// possibleSeparators returns those to try, in order. The first that splits a row of data is the file's.
func (d Dialect) possibleSeparators(text string) []rune {
	if d.separator != 0 {
		return []rune{d.separator}
	}
	possible := []rune{';', '\t'}
	// Between commas, a number with a decimal comma has quotes.
	if d.decimalMark != "," || strings.Contains(text, `",`) || strings.Contains(text, `,"`) {
		possible = append(possible, ',')
	}
	return slices.DeleteFunc(possible, func(separator rune) bool { return !strings.ContainsRune(text, separator) })
}

func splitTable(text string, lines []string, d Dialect, separator rune) (*table, error) {
	t := &table{Dialect: d, isSeparatorGuessed: d.separator == 0}
	t.separator = separator
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = separator, commentMark, -1
	reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
	for next := 1; ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			t.skipHeadings()
			return t, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		// The reader passes over blank lines, but in a single column they may be missing values.
		for ; next < line; next++ {
			if lines[next-1] == "" {
				t.rows = append(t.rows, row{line: next})
			}
		}
		for i, cell := range cells {
			next += strings.Count(cell, "\n")
			cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\u2212", "-")
		}
		next++
		t.rows = append(t.rows, row{line, cells})
	}
}
