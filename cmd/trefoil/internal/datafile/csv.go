package datafile

import (
	"errors"
	"fmt"
	"slices"
)

// decodeCSV reads a table as spreadsheets and scripts write it.
func decodeCSV(data []byte, e Element, d Dialect) (*Array, error) {
	if err := checkMisnamed(data); err != nil {
		return nil, err
	}
	t, err := readTable(data, d)
	if err != nil {
		return nil, err
	}
	if err := t.countColumns(); err != nil {
		return nil, err
	}
	t.dropPadding()
	if err := t.checkSplitNumbers(e); err != nil {
		return nil, err
	}
	if err := t.squareRows(); err != nil {
		return nil, err
	}
	if err := t.checkHeading(); err != nil {
		return nil, err
	}
	if err := t.normaliseNumbers(e); err != nil {
		return nil, err
	}
	return t.convert(e)
}

// countColumns counts up to the last column that has a heading or a value, since rows may end in a separator.
func (t *table) countColumns() error {
	for _, r := range t.rows {
		t.columns = max(t.columns, r.width()-t.skipColumns)
	}
	if t.columns == 0 {
		return errors.New("there are no numbers")
	}
	if t.heading != nil && t.separator != blanks {
		t.columns = max(t.columns, min(t.heading.width(), len(t.rows[len(t.rows)-1].cells))-t.skipColumns)
	}
	return nil
}

// dropPadding leaves out the empty rows that cannot stand for missing values.
func (t *table) dropPadding() {
	if t.missing == skipEmptyRows {
		t.rows = slices.DeleteFunc(t.rows, row.isEmpty)
		return
	}
	// Spreadsheets end with rows of bare separators, as far as cells were ever used. A single one may be a missing value.
	end := len(t.rows)
	for t.rows[end-1].isEmpty() {
		end--
	}
	if len(t.rows)-end > 1 && t.missing == "" && len(t.rows[len(t.rows)-1].cells) > 1 {
		t.notes = append(t.notes, fmt.Sprintf("the empty rows after line %d were skipped", t.rows[end-1].line))
		t.rows = t.rows[:end]
	}
	isUnderTitle := t.heading != nil && t.heading.width() == 1 && t.columns > 1
	isAtTop := t.heading == nil && t.header == nil
	for isUnderTitle && t.rows[0].isEmpty() || isAtTop && t.rows[0].cells == nil {
		t.rows = t.rows[1:]
	}
	// A blank line is how a spreadsheet saves an empty cell of a single column.
	mayBeMissing := t.columns+t.skipColumns == 1
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return len(r.cells) <= 1 && r.isEmpty() && !mayBeMissing })
}

// squareRows leaves each row with a cell for each column of numbers.
func (t *table) squareRows() error {
	all := t.skipColumns + t.columns
	for i, r := range t.rows {
		if r.cells == nil {
			t.rows[i].cells = []string{""}
		} else if len(r.cells) < all {
			widest := slices.MaxFunc(t.rows, func(a, b row) int { return len(a.cells) - len(b.cells) })
			return fmt.Errorf("the columns differ in number: line %d has %d, and line %d has %d%s",
				widest.line, len(widest.cells), r.line, len(r.cells), t.titleAdvice(min(r.line, widest.line)))
		}
	}
	for i, r := range t.rows {
		t.rows[i].cells = r.cells[t.skipColumns:all]
	}
	return nil
}

// place names a cell, once the rows are square.
func (t *table) place(r row, column int) string {
	return fmt.Sprintf("line %d, column %d", r.line, t.skipColumns+column+1)
}

func (t *table) convert(e Element) (*Array, error) {
	shape := []int{len(t.rows), t.columns}
	if len(t.rows) == 1 || t.columns == 1 {
		shape = []int{len(t.rows) * t.columns}
	}
	a, err := newArray(e, shape...)
	if err != nil {
		return nil, err
	}
	a.Notes = append(t.notes, a.Notes...)
	for i, r := range t.rows {
		for j, cell := range r.cells {
			s, value := a.slot(i*t.columns + j)
			err := s.parse(value, cell)
			if err != nil && t.missing != "" && t.missing != skipEmptyRows && missingValue.MatchString(cell) {
				err = s.parse(value, t.missing)
			} else if err != nil {
				err = t.advise(err, r, cell)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.place(r, j), err)
			}
		}
	}
	return a, nil
}

// advise adds the option that may help with a cell that could not be read.
func (t *table) advise(err error, r row, cell string) error {
	const fill = "give a number for it, as in --missing nan or --missing 0"
	switch {
	case isNumber(cell):
		return err
	case r.isEmpty():
		return errors.New("the row is empty; if it is a missing value, " + fill + ", and otherwise --missing skip")
	case cell == "":
		return errors.New("the cell is empty; " + fill)
	case missingValue.MatchString(cell):
		return fmt.Errorf("%w; if it is a missing value, %s", err, fill)
	case grouped["."].MatchString(cell) || grouped[","].MatchString(cell):
		return fmt.Errorf("%w; if thousands are grouped, give --decimal point or --decimal comma", err)
	}
	return fmt.Errorf("%w%s", err, t.titleAdvice(r.line))
}

// titleAdvice is for a fault in a line, which if it is the first may not be data at all.
func (t *table) titleAdvice(line int) string {
	if line != t.rows[0].line {
		return ""
	}
	return fmt.Sprintf("; if line %d is a title or a heading, give the lines to skip with --header, and columns of labels with --skip-columns", line)
}
