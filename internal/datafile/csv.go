package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// row is a line of a table that is neither empty nor a comment.
type row struct {
	line     int
	text     string
	cells    []string
	afterGap bool
}

// table is the cells of a CSV file, as spreadsheets and scripts write it.
type table struct {
	rows      []row
	header    []string
	separator byte // a space for any run of blanks
	notes     []string
}

func decodeCSV(data []byte, e Element) (*Array, error) {
	if err := checkMisnamed(data); err != nil {
		return nil, err
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	t := readTable(text)
	if len(t.rows) == 0 {
		return nil, errors.New("there are no numbers")
	}
	if err := t.checkSplitDecimals(e); err != nil {
		return nil, err
	}
	if err := t.checkColumns(); err != nil {
		return nil, err
	}
	if err := t.normaliseDecimals(); err != nil {
		return nil, err
	}
	t.noteGaps()
	columns := len(t.rows[0].cells)
	shape := []int{len(t.rows), columns}
	if len(t.rows) == 1 || columns == 1 {
		shape = []int{len(t.rows) * columns}
	}
	a, err := newArray(e, shape...)
	if err != nil {
		return nil, err
	}
	a.Notes = append(t.notes, a.Notes...)
	for i, r := range t.rows {
		for j, cell := range r.cells {
			if s, value := a.slot(i*columns + j); cell == "" {
				return nil, fmt.Errorf("line %d, column %d is empty", r.line, j+1)
			} else if err := s.parse(value, cell); err != nil {
				return nil, fmt.Errorf("line %d, column %d: %w", r.line, j+1, err)
			}
		}
	}
	return a, nil
}

func decodeText(data []byte) (string, error) {
	for mark, order := range map[string]binary.ByteOrder{"\xff\xfe": binary.LittleEndian, "\xfe\xff": binary.BigEndian} {
		if bytes.HasPrefix(data, []byte(mark)) && len(data)%2 == 0 {
			units := make([]uint16, len(data)/2)
			for i := range units {
				units[i] = order.Uint16(data[2*i:])
			}
			data = []byte(string(utf16.Decode(units)))
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2212", "-").Replace(strings.TrimPrefix(string(data), "\ufeff")), nil
}

func readTable(text string) *table {
	t, gap := &table{}, false
	for i, line := range strings.Split(text, "\n") {
		if i == 0 && len(line) == len("sep=;") && strings.HasPrefix(line, "sep=") { // Excel's hint
			t.separator = line[len(line)-1]
		} else if strings.Trim(line, " \t,;\"\u00a0") == "" {
			gap = true
		} else if !strings.HasPrefix(line, "# ") {
			t.rows, gap = append(t.rows, row{line: i + 1, text: line, afterGap: gap}), false
		}
	}
	if len(t.rows) == 0 {
		return t
	}
	if t.separator == 0 {
		t.separator = chooseSeparator(t.rows)
	}
	for i := range t.rows {
		t.rows[i].cells = splitCells(t.rows[i].text, t.separator)
	}
	for range maxHeaderRows {
		if len(t.rows) > 0 && !slices.ContainsFunc(t.rows[0].cells, isMeantAsNumber) {
			t.notes = append(t.notes, fmt.Sprintf("line %d, %.40q, was skipped as a header", t.rows[0].line, t.rows[0].text))
			t.header, t.rows = t.rows[0].cells, t.rows[1:]
		}
	}
	return t
}

// maxHeaderRows allows for a title, a date, headings and units.
const maxHeaderRows = 4

// missingValues are what spreadsheets and scripts write in place of a number.
var missingValues = []string{"NA", "N/A", "n/a", "NULL", "null", "None", "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}

// isMeantAsNumber tells a mistake in the data from a heading.
func isMeantAsNumber(cell string) bool {
	return isNumber(cell) || startsLikeNumber(cell) || slices.Contains(missingValues, cell)
}

// chooseSeparator looks at the first lines, apart from a header, which could hold anything.
func chooseSeparator(rows []row) byte {
	for range maxHeaderRows {
		if len(rows) > 1 && !startsLikeNumber(strings.TrimLeft(rows[0].text, " \t\"")) {
			rows = rows[1:]
		}
	}
	for _, separator := range []byte(";\t,") {
		for _, r := range rows[:min(len(rows), 100)] {
			if len(splitCells(r.text, separator)) > 1 || strings.HasSuffix(strings.TrimSpace(r.text), string(separator)) {
				return separator
			}
		}
	}
	return ' '
}

func startsLikeNumber(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsDigit(first) || strings.ContainsRune("+-.", first)
}

// splitCells leaves out the quotes, and the empty cell after a final separator.
func splitCells(line string, separator byte) []string {
	if separator == ' ' {
		line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
	}
	var cells []string
	start, quoted := 0, false
	for i := 0; i <= len(line); i++ {
		if i < len(line) && (line[i] != separator || quoted) {
			quoted = quoted != (line[i] == '"')
			continue
		}
		cell := strings.TrimSpace(line[start:i])
		if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = strings.TrimSpace(cell[1 : len(cell)-1])
		}
		if start = i + 1; cell != "" || i < len(line) {
			cells = append(cells, cell)
		}
	}
	return cells
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// checkSplitDecimals looks for one column with decimal commas, whose lines,
// such as "1,5", also read as two columns of whole numbers.
func (t *table) checkSplitDecimals(e Element) error {
	if t.separator != ',' || len(t.header) > 1 || !slices.ContainsFunc(t.rows, func(r row) bool { return len(r.cells) > 1 }) {
		return nil
	}
	evident := len(t.header) == 1
	for _, r := range t.rows {
		whole, fraction, split := strings.Cut(strings.TrimSpace(r.text), ",")
		if !allDigits(strings.TrimPrefix(whole, "-")) || split && !allDigits(fraction) {
			return nil
		}
		evident = evident || !split || len(fraction) > 1 && fraction[0] == '0'
	}
	const advice = "if those are decimal commas, end each line with a semicolon"
	if evident {
		return errors.New("its commas do not seem to separate columns; " + advice)
	}
	if e.fields[0].kind == floating {
		t.notes = append(t.notes, fmt.Sprintf("lines such as %.40q were read as two numbers; %s", t.rows[0].text, advice))
	}
	return nil
}

func (t *table) checkColumns() error {
	first := t.rows[0]
	for _, r := range t.rows {
		if len(r.cells) != len(first.cells) {
			return fmt.Errorf("the columns differ in number: line %d has %d, and line %d has %d", first.line, len(first.cells), r.line, len(r.cells))
		}
	}
	if len(t.header) > 1 && t.header[0] == "" {
		return errors.New("the first column has no heading, so it seems to number the rows; save the table without it (in pandas, index=False), or give it a heading")
	}
	// Blanks may be part of a heading.
	if t.header != nil && t.separator != ' ' && len(t.header) != len(first.cells) {
		return fmt.Errorf("the columns differ in number: the header has %d, and line %d has %d", len(t.header), first.line, len(first.cells))
	}
	return nil
}

// noteGaps speaks of empty rows within a single column, where they may be missing values.
func (t *table) noteGaps() {
	if len(t.rows[0].cells) > 1 {
		return
	}
	if i := slices.IndexFunc(t.rows, func(r row) bool { return r.afterGap }); i >= 0 {
		t.notes = append(t.notes, fmt.Sprintf("empty rows, such as the one before line %d, were skipped", t.rows[i].line))
	}
}

// normaliseDecimals turns decimal commas into points. Either mark could also
// group thousands, as in 1,234 and 1.234.
func (t *table) normaliseDecimals() error {
	var comma, point string
	couldGroup := true
	for _, r := range t.rows {
		for i, cell := range r.cells {
			at := strings.IndexAny(cell, ",.")
			switch {
			case at < 0:
				continue
			case strings.ContainsAny(cell[at+1:], ",."):
				return fmt.Errorf("line %d, column %d: %.40q has more than a decimal mark; save it without grouping thousands", r.line, i+1, cell)
			case cell[at] == ',':
				comma, r.cells[i] = cell, cell[:at]+"."+cell[at+1:]
			default:
				point = cell
			}
			whole := strings.TrimPrefix(cell[:at], "-")
			couldGroup = couldGroup && len(cell)-at == 4 && allDigits(whole) && len(whole) <= 3 && whole[0] != '0'
		}
	}
	switch {
	case comma != "" && point != "":
		return fmt.Errorf("it has both decimal commas, as in %.40q, and points, as in %.40q", comma, point)
	case comma != "" && couldGroup && t.separator != ';':
		return fmt.Errorf("%q could have a decimal comma or group thousands; use decimal points, or semicolons between the columns", comma)
	case comma != "":
		t.notes = append(t.notes, fmt.Sprintf("%.40q and the like were read with a decimal comma", comma))
	case point != "" && couldGroup && t.separator == ';':
		t.notes = append(t.notes, fmt.Sprintf("%q and the like were read with a decimal point", point))
	}
	return nil
}
