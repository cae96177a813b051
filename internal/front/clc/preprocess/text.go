package preprocess

import "strings"

// shift says that from offset on, spliced text lies by bytes further on in the file.
type shift struct{ offset, by int32 }

// splice carries out translation phases 1 and 2 (C99 5.1.1.2): it replaces
// trigraphs and joins each line that ends in a backslash to the next. Like
// clang, it allows blanks after that backslash.
func splice(text string) (string, []shift) {
	special := `\`
	if strings.Contains(text, "??") {
		special = `\?`
	}
	var spliced []byte
	var shifts []shift
	copied := 0
	for at := 0; ; {
		n := strings.IndexAny(text[at:], special)
		if n < 0 {
			break
		}
		start := at + n
		c, end := trigraph(text, start)
		at = end
		replacement := []byte{c}
		if rest := strings.TrimLeft(text[end:], " \t\r"); c == '\\' && strings.HasPrefix(rest, "\n") {
			at, replacement = len(text)-len(rest)+1, nil
		} else if end == start+1 {
			continue
		}
		if spliced == nil {
			spliced = make([]byte, 0, len(text))
		}
		spliced = append(append(spliced, text[copied:start]...), replacement...)
		copied = at
		shifts = append(shifts, shift{int32(len(spliced)), int32(at - len(spliced))})
	}
	if shifts == nil {
		return text, nil
	}
	return string(append(spliced, text[copied:]...)), shifts
}

// trigraph returns the character that starts at text[at], and where it ends.
func trigraph(text string, at int) (c byte, end int) {
	if at+2 < len(text) && text[at] == '?' && text[at+1] == '?' {
		if i := strings.IndexByte(`=(/)'<!>-`, text[at+2]); i >= 0 {
			return `#[\]^{|}~`[i], at + 3
		}
	}
	return text[at], at + 1
}
