package datafile

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// eitherWay matches a number whose one mark could be decimal, or group thousands.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches a number with its thousands grouped, given the decimal mark.
	grouped = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+(\.\d*)?$`),
		",": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+(,\d*)?$`),
	}
	// splitNumber matches a row that could be a single number.
	splitNumber = regexp.MustCompile(`^[-+]?\d+(,\d+)?([eE][-+]?\d+)?$|^[-+]?\d{1,3}([, ]\d{3})+(\.\d+)?$`)
)

// findDecimalMark returns the table's decimal mark, if the user has not said it.
func (t *table) findDecimalMark(e Element) (string, error) {
	const advice = "say which is the decimal mark, with --decimal point or --decimal comma"
	var mark, example string
	settled := false
	for _, r := range t.rows {
		for j, cell := range r.cells {
			at := strings.IndexAny(cell, ",.")
			switch {
			case at < 0 || !strings.ContainsAny(cell, "0123456789"):
				continue
			case strings.ContainsAny(cell[at+1:], ",."):
				return "", fmt.Errorf("%s: %.40q has more than a decimal mark; if thousands are grouped, %s", t.place(r, j), cell, advice)
			case mark == "":
				mark, example = cell[at:at+1], cell
			case mark != cell[at:at+1]:
				return "", fmt.Errorf("%s: it has both commas and points, as in %.40q and %.40q; %s", t.place(r, j), example, cell, advice)
			}
			settled = settled || !eitherWay.MatchString(cell)
		}
	}
	// Each separator goes with one mark. But a file of whole numbers has no need of three decimals.
	usual := map[rune]string{';': ",", ',': ".", blanks: "."}[t.separator]
	isSeparated := t.separator != blanks || t.columns > 1
	settled = settled || isSeparated && mark == usual && e.hasFloats()
	if mark != "" && !settled {
		return "", fmt.Errorf("%q could have three decimals or group thousands; %s", example, advice)
	}
	if mark == "," {
		t.notes = append(t.notes, fmt.Sprintf("%.40q and the like were read with a decimal comma", example))
	}
	return mark, nil
}

// normaliseNumbers leaves cells with decimal points. It takes out the grouping of thousands only if the user has said which mark is which.
func (t *table) normaliseNumbers(e Element) (err error) {
	mark, grouping := t.decimalMark, grouped[t.decimalMark]
	if mark == "" {
		mark, err = t.findDecimalMark(e)
	}
	if err != nil || grouping == nil && mark != "," {
		return err
	}
	for _, r := range t.rows {
		for j, cell := range r.cells {
			switch {
			case grouping != nil && grouping.MatchString(cell):
				r.cells[j] = strings.Replace(only(cell, "+-0123456789"+mark), ",", ".", 1)
			case mark == "," && strings.Contains(cell, ".") && !missingValue.MatchString(cell):
				return fmt.Errorf("%s: the point in %.40q does not group thousands, and the decimal mark is a comma", t.place(r, j), cell)
			case mark == ",":
				r.cells[j] = strings.Replace(cell, ",", ".", 1)
			}
		}
	}
	return nil
}

func only(text, kept string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(kept, r) {
			return r
		}
		return -1
	}, text)
}

// checkSplitNumbers looks for a single column whose lines, such as "1,5" and "1 000", also read as several whole numbers.
func (t *table) checkSplitNumbers(e Element) error {
	if !t.isSeparatorGuessed || t.skipColumns > 0 || t.columns < 2 || t.heading != nil && t.heading.width() > 1 {
		return nil
	}
	mayBeFractions := t.separator == ',' && t.columns == 2 && len(e.fields) == 1 && e.hasFloats()
	suspect, first := t.heading != nil && t.separator == ',', t.rows[0]
	for _, r := range t.rows {
		if r.isEmpty() {
			continue
		}
		if !splitNumber.MatchString(t.text(r)) {
			return nil
		}
		if first.width() < 2 {
			first = r
		}
		last := r.cells[len(r.cells)-1]
		isPadded := len(last) > 1 && last[0] == '0'
		// A spreadsheet writes as many decimals as each number needs.
		isFraction := mayBeFractions && len(last) != len(first.cells[first.width()-1])
		suspect = suspect || len(r.cells) != t.columns || isPadded || isFraction || mayBeFractions && !isDigits(last)
	}
	if suspect {
		return fmt.Errorf("line %d, %.40q, could be one number or several; give --decimal comma for a decimal comma, "+
			"--separator none --decimal point for grouped thousands, or the --separator of its columns", first.line, t.text(first))
	}
	if mayBeFractions {
		t.notes = append(t.notes, fmt.Sprintf("lines such as %.40q were read as two numbers; for decimal commas, give --decimal comma", t.text(first)))
	}
	return nil
}
