package datafile

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// tableDecoder takes options as names and values, with blanks between.
func tableDecoder(t *testing.T, options string) func([]byte, Element) (*Array, error) {
	var d Dialect
	for pair := range slices.Chunk(strings.Fields(options), 2) {
		option := Options[slices.IndexFunc(Options, func(o Option) bool { return o.Name == pair[0] })]
		if err := option.Set(&d, pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	return func(data []byte, e Element) (*Array, error) { return decodeCSV(data, e, d) }
}

func inUTF16(text string, order binary.ByteOrder) string {
	data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
	return string(data)
}

var csvExamples = []example{
	// Text, lines and cells.
	{"1,2,3\n4,5,6", "float", "1 2 3|4 5 6"},
	{"1,2,3\n", "int", "1|2|3"},
	{"\ufeff\n1.5\r\n2\r3\r\r\n4\n\n", "float", "1.5|2|3|4"},
	{"# x \"y\n 1   2\n#\n3 4 \n", "int2", "1 2|3 4"},
	{"1\n# a remark\n2\n", "int", "1|2"},
	{"nan,1.5\n2,3\n", "float2", "NaN 1.5|2 3"},
	{"1, 2,\n\n\t\n3, \"4\",\n", "int", "1 2|3 4"},
	{"sep=,\n10\n2000\n", "int", "10|2000"},
	{"sep=|\n1|2\n", "int", "1|2"},
	{inUTF16("\ufeff1;2\r\n", binary.LittleEndian), "int", "1|2"},
	{inUTF16("\ufeff1\t2\r\n", binary.BigEndian), "int", "1|2"},
	{"1,2,3\n4,5,6", "int2", "1 2|3 4|5 6 # run together"},
	{"1,2,3\n4,5\n", "int", "!line 1 has 3, and line 2 has 2"},
	{"1,2.5\n3,4,5\n", "float", "!line 2 has 3, and line 1 has 2"},
	{"\"a\nb\",c\n1,2\n3,x\n", "int", "!line 4, column 2"},
	{"a,b\n1,2\nTotal,2\n", "int", `!line 3, column 1: "Total" is not a number`},
	{"x\n\n", "int", "!no numbers"},
	{"", "int", "!no numbers"},
	{inUTF16("1,2", binary.LittleEndian), "int", "!UTF-16"},
	{npyMagic, "int", "!must end in .npy"},

	// Titles and headings.
	{"first value\n1\n2", "int", "1|2 # header"},
	{"value,\n1.5,\n-7,\n", "float", "1.5|-7 # header"},
	{"Report; March,,\n,,\nx,y,z\n1,2,3\n", "int", `1|2|3 # line 3, "x,y,z", was skipped`},
	{"V1,Price ($),Na\nkg,%,-\n1,2,3\n", "int", "1|2|3 # header"},
	{"pipe 5\";x\n1;2\n", "int", "1|2 # header"},
	{"2024 report\n1\n2\n", "int", "!--header"},
	{"\xb8\xdf\n1\n", "int", "1 # header"},
	{"Some results\n1.5 2.5 3.5\n", "float", "1.5|2.5|3.5 # header"},
	{"Title,\n,\n1.5,2.5\n", "float", "1.5|2.5 # header"},
	{"Title, March\n1,2,3\n", "float", "!if line 1 is a title, give --header 1"},
	{"x\n1,2.5\n2,7.5\n", "float", "!--skip-columns 1"},
	{"a,b\n1,5,2,5\n", "float", "!the header has 2, and line 2 has 4"},
	{",a,b\n0,5,6\n1,7,8\n", "int", "!--skip-columns 1"},
	{"Unnamed: 0,a\n0,5\n1,7\n", "int", "!--skip-columns 1"},
	{"\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", "int", "!--skip-columns 1"},
	{"0,1,2\n1.5,2.5,3.5\n", "float", "!numbered heading"},
	{"0,1,2\n1,2,3\n4,5,6\n", "int", "!numbered heading"},
	{"0\t1\n7\t3\n", "int", "!numbered heading"},
	{",0,1\n0,5,6\n", "int", "!numbered heading"},
	{"0\n1.5\n2.0\n", "float", "!numbered heading"},
	{"0\n0.5\n1\n", "float", "0|0.5|1 # was read as data"},
	{"0\n1\n2\n", "int", "0|1|2"},
	{"0,1,2\n", "int", "0|1|2"},
	{"0,1,2\n3,4,5\n", "int", "0 1 2|3 4 5"},
	{"a,b\n0,1\n7,3\n", "int", "0 1|7 3 # header"},

	// Missing values.
	{"1,,3\n", "int", "!line 1, column 2: the cell is empty"},
	{"1\nNA\n", "float", `!line 2, column 1: "NA" is not a number; if it is a missing value`},
	{"a,b\n1,\n2,\n", "float", "!line 2, column 2: the cell is empty"},
	{"a,b\n1,2\n,\n5,6\n", "float", "!line 3, column 1: the row is empty"},
	{"a\tb\n\t\n5\t6\n", "float", "!line 2, column 1: the row is empty"},
	{"a;b\n1;2\n;\n", "float", "!line 3, column 1: the row is empty"},
	{"x\n1\n\"\"\n3\n", "float", "!line 3, column 1: the row is empty"},
	{"x\n1\n\"\"\n\"\"\n", "float", "!line 3, column 1: the row is empty"},
	{"1\n\n3\n", "float", "!line 2, column 1: the row is empty"},
	{"1;2\n;\n;\n", "float", "1|2 # the empty rows after line 1"},

	// Decimal marks and thousands.
	{"1\t2,5\n3\t4\n", "float", "1 2.5|3 4 # decimal comma"},
	{"H\xf6he;Breite\n1,5;\u22122,25\n3;4\n", "float", "1.5 -2.25|3 4 # skipped as a header"},
	{"sep=;\n1,5\n2,25\n", "float", "1.5|2.25 # decimal comma"},
	{"1,500;\n2,250;\n", "float", "1.5|2.25 # decimal comma"},
	{"\"x; y\",z\n\"1,5\",\"2\"\n", "float", "1.5|2 # decimal comma"},
	{"1.500,2.250\n", "float", "1.5|2.25"},
	{"1.500 2.250\n", "float", "1.5|2.25"},
	{"1.000\n0.000\n", "int", "1|0"},
	{"x,y\n1,5\n2,25\n", "float", "1 5|2 25 # header"},
	{"1,5\n2,25\n", "float2", "1 5|2 25"},
	{"1,5\n2,25\n", "int", "1 5|2 25"},
	{"1,2\n3,4\n", "float", "1 2|3 4 # were read as two numbers"},
	{"1,5\n2,25\n", "float", "!one number or several"},
	{"1,50\n2,05\n", "float", "!one number or several"},
	{"1,5E-03\n2,5E-03\n", "float", "!one number or several"},
	{"2\n1,5\n", "float", "!one number or several"},
	{"height\n1,5\n2,5\n", "float", "!one number or several"},
	{"1,000,000\n2,500,000\n", "int", "!one number or several"},
	{"1 000\n2 500\n", "int", "!one number or several"},
	{"count\n1.000\n2.000\n", "int", "!three decimals or group thousands"},
	{"950\n1.200\n", "float", "!three decimals or group thousands"},
	{"1.234;2\n", "float", "!three decimals or group thousands"},
	{"1,000;2\n", "int", "!three decimals or group thousands"},
	{"\"1,234\",\"5,678\"\n", "float", "!three decimals or group thousands"},
	{"1.234,5;2\n", "float", "!more than a decimal mark"},
	{"1.5;2,5\n", "float", "!both commas and points"},
	{"1,5 2,5\n3,5 4,5\n", "float", "!is not a number"},
	{"1 234,5\n2 345,5\n", "float", "!if thousands are grouped"},
}

func TestCSV(t *testing.T) { checkExamples(t, tableDecoder(t, ""), csvExamples) }

func TestAValueIsNeverSkippedAsAHeading(t *testing.T) {
	for _, cell := range []string{
		"$5", "€5", "\xa35", "R$5", "(5)", "<0.1", "≥5", "~5", "'5", "=5", "5%", "5kg", "1O", "\uff11\uff10", "–5",
		"NA", "n/a", "n.d.", "<NA>", "None", "null", "#N/A", "#DIV/0!", "#WERT!", "#NV", "-", "?", ".", "*", "TRUE",
	} {
		checkExamples(t, tableDecoder(t, ""), []example{
			{cell + "\n6\n7\n", "float", "!line 1, column 1"},
			{"a,b\n" + cell + "," + cell + "\n6,7\n", "float", "!line 2, column 1"},
		})
	}
}

func TestDialects(t *testing.T) {
	for options, examples := range map[string][]example{
		"header 0": {{"0,1\n7,3\n", "int", "0 1|7 3"}, {"x\n1\n", "int", "!line 1, column 1"}},
		"header 1": {{"0,1\n7,3\n", "int", "7|3"}, {"2023;2024\n1;2\n", "int", "1|2"}, {"1\n", "int", "!no numbers"}},
		"header 3": {{"Exported;2024-01-31\n\n1st,2nd\n1,2\n3,4\n", "int", "1 2|3 4"}},
		"decimal comma": {
			{"1,5\n2,25\n", "float", "1.5|2.25"},
			{"1,5 2,5\n3,5 4,5\n", "float", "1.5 2.5|3.5 4.5"},
			{"1.000;-1.234.567,5;1\u00a0000\n", "float", "1000|-1234567.5|1000"},
			{"\"1,5\",2\n", "float", "1.5|2"},
			{"1.5\n", "float", "!does not group thousands"},
		},
		"decimal point": {
			{"1.000\n2.000\n", "int", "1|2"},
			{"\"1,234.5\",1'000\n", "float", "1234.5|1000"},
			{"1,5;2\n", "float", "!is not a number"},
		},
		"separator none decimal point": {{"count\n1,500\n950\n2 250\n", "int", "1500|950|2250 # header"}},
		"separator comma":              {{"1,5\n2,05\n", "float", "1 5|2 5"}},
		"separator bar":                {{"1|2\n", "int", "1|2"}},
		"skip-columns 1": {
			{",a,b\n0,5,6\n1,7,8\n", "int", "5 6|7 8 # header"},
			{"\"a\"\n\"1\" 5\n\"2\" 7\n", "int", "5|7 # header"},
			{"name,a,b\nfirst,5,6\nsecond,7,x\n", "int", "!line 3, column 3"},
			{"first,NA,NA\nsecond,7,8\n", "int", "!line 1, column 2"},
			{",0,1\n0,5,9\n", "int", "!numbered heading"},
			{"1\n2\n", "int", "!no numbers"},
		},
		"missing nan": {
			{"1,NA\n,\n\n#N/A,4\n,\n,\n", "float", "1 NaN|NaN NaN|NaN 4|NaN NaN|NaN NaN"},
			{"1\n\n\"\"\n4\n", "float", "1|NaN|NaN|4"},
			{"1,5;n.a.\n", "float", "1.5|NaN # decimal comma"},
			{",0,1\n0,5,6\n", "float", "!numbered heading"},
			{"1\n$5\n", "float", "!is not a number"},
			{"1\nNA\n", "int", "!nan does not fit in int"},
		},
		"missing skip": {{"1\n\n\"\"\n4\n", "int", "1|4"}, {"1,2\n,\n3,4\n", "int", "1 2|3 4"}, {"1,2\n,4\n", "int", "!the cell is empty"}},
	} {
		t.Run(options, func(t *testing.T) { checkExamples(t, tableDecoder(t, options), examples) })
	}
}
