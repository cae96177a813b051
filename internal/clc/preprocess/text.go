package preprocess

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
)

// decode returns a file's bytes as UTF-8 (invalid bytes stay as they are), with
// no byte order mark and with a line feed in every line end.
func decode(text string) (string, error) {
	if order := utf16Order(text); order != nil {
		if len(text)%2 != 0 {
			// Passing UTF-16 as a C string leaves only its first character.
			return "", errors.New("the source is UTF-16 and is cut short; save it as UTF-8")
		}
		bytes, units := []byte(text), make([]uint16, len(text)/2)
		for i := range units {
			units[i] = order.Uint16(bytes[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text, nil
}

// utf16Order returns the byte order of UTF-16 text, or nil for other text.
func utf16Order(text string) binary.ByteOrder {
	// Without a mark, two leading ASCII characters give the encoding away.
	asciiAt := func(i int) bool {
		return len(text) >= 4 && text[i] != 0 && text[i+2] != 0 && text[1-i] == 0 && text[3-i] == 0
	}
	switch {
	case strings.HasPrefix(text, "\xff\xfe") || asciiAt(0):
		return binary.LittleEndian
	case strings.HasPrefix(text, "\xfe\xff") || asciiAt(1):
		return binary.BigEndian
	}
	return nil
}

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
