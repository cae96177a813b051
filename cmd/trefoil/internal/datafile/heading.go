package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxHeadingRows allows for a title, a date, headings and units.
const maxHeadingRows = 4

var (
	// startsAsValue matches a cell whose first digit comes before any letter, such as (5), <0.1 and 5 kg, or after a currency, as in R$ 5.
	startsAsValue = regexp.MustCompile(`^\PL*\p{Nd}|^[A-Z]{0,3}\p{Sc}\PL*\p{Nd}`)
	// hasLetter counts the bytes of other encodings, which decoding has replaced.
	hasLetter = regexp.MustCompile(`[\pL\x{fffd}]`)
	// missingValue matches what spreadsheets and scripts write in place of a number, in any language: #N/A, #NV, #DIV/0!.
	missingValue = regexp.MustCompile(`(?i)^(|[-–—.?]+|n[./]?[ad]\.?|<na>|\\n|null|none|nil|missing|#n/?[abdv]|#\S+[!?])$`)
)

// isHeading reports whether a row has a word, and nothing that may be meant as a number.
func isHeading(cells []string) bool {
	isValue := func(cell string) bool { return isNumber(cell) || startsAsValue.MatchString(cell) }
	isWord := func(cell string) bool {
		isTruth := strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
		return hasLetter.MatchString(cell) && !missingValue.MatchString(cell) && !isTruth
	}
	return slices.ContainsFunc(cells, isWord) && !slices.ContainsFunc(cells, isValue)
}

// skipHeadings leaves the rows that follow the titles and headings.
func (t *table) skipHeadings() {
	if t.header != nil {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return r.line <= *t.header })
		return
	}
	for range maxHeadingRows {
		at := slices.IndexFunc(t.rows, func(r row) bool { return !r.isEmpty() })
		if at < 0 {
			return
		}
		r := t.rows[at]
		// The skipped columns may have words in every row.
		if !isHeading(r.cells[min(t.skipColumns, r.width()-1):]) {
			return
		}
		t.heading, t.rows = &r, t.rows[at+1:]
		t.notes = append(t.notes, fmt.Sprintf("line %d, %.40q, was skipped as a header", r.line, t.text(r)))
	}
}

func (t *table) text(r row) string { return strings.Join(r.cells, string(t.separator)) }

// checkHeading refuses a table whose heading, or lack of one, suggests that not all its cells are data.
func (t *table) checkHeading() error {
	const advice = "if the first column numbers the rows, give --skip-columns 1"
	h := t.heading
	switch {
	case t.header != nil:
		return nil
	case h == nil:
		return t.checkNumberedHeading()
	case t.skipColumns > 0:
		return nil
	case h.cells[0] == "" || h.cells[0] == "Unnamed: 0": // as pandas and R's write.csv leave it
		return fmt.Errorf("the first column has no heading; %s, and otherwise --header %d", advice, h.line)
	}
	differs := h.width() != t.columns
	// A lone cell may be a title, and blanks may be part of a heading. But R's write.table leaves out the first column's.
	if h.width() == 1 || t.separator == blanks {
		differs = h.width() == t.columns-1 && isDigits(t.rows[0].cells[0])
	}
	if differs {
		return fmt.Errorf("the columns differ in number: the header has %d, and line %d has %d; if line %d is a title, give --header %[4]d; %s",
			h.width(), t.rows[0].line, t.columns, h.line, advice)
	}
	return nil
}

// checkNumberedHeading looks for 0,1,2, the heading that pandas gives to columns without names.
func (t *table) checkNumberedHeading() error {
	first, rest := t.rows[0], t.rows[1:]
	numbers := first.cells
	if numbers[0] == "" { // above the row numbers
		numbers = numbers[1:]
	}
	if len(rest) == 0 || len(numbers) == 0 || !countsUpFrom(0, numbers) || t.isRamp() {
		return nil
	}
	// A column often starts with 0. It stands out only if, as pandas writes floats, all the rest have a fraction.
	if t.columns == 1 && slices.ContainsFunc(rest, func(r row) bool { return isDigits(strings.TrimPrefix(r.cells[0], "-")) }) {
		t.notes = append(t.notes, fmt.Sprintf("the 0 on line %d was read as data; if it is a heading, give --header %[1]d", first.line))
		return nil
	}
	return fmt.Errorf("line %d, %.40q, could be data or the numbered heading of pandas; give --header 0 for data, or --header %[1]d", first.line, t.text(first))
}

// isRamp reports whether the rows count on at even steps, as indices do, so that the first is one of them.
func (t *table) isRamp() bool {
	step, err := strconv.Atoi(t.rows[1].cells[0])
	if err != nil || step < t.columns {
		return false
	}
	for i, r := range t.rows {
		if !countsUpFrom(i*step, r.cells) {
			return false
		}
	}
	return true
}

func countsUpFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
