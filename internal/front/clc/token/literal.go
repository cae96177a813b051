package token

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Unquote returns the bytes that the text of a String or Char token stands
// for, without a final NUL. An unknown escape stands for its own character.
func Unquote(text string) (string, error) {
	if text[0] != '"' && text[0] != '\'' {
		return "", errors.New("wide strings are not supported")
	}
	text = text[1 : len(text)-1]
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	value := make([]byte, 0, len(text))
	for text != "" {
		if text[0] != '\\' {
			value, text = append(value, text[0]), text[1:]
			continue
		}
		var err error
		value, text, err = appendEscape(value, text[1:])
		if err != nil {
			return "", err
		}
	}
	return string(value), nil
}

// appendEscape decodes the escape at the start of text, which follows a
// backslash, and returns the rest.
func appendEscape(value []byte, text string) ([]byte, string, error) {
	switch c := text[0]; {
	case c >= '0' && c <= '7' || strings.HasPrefix(text, "o{"):
		digits, rest := escapeDigits(strings.TrimPrefix(text, "o"), octalDigits, 3)
		n, err := strconv.ParseUint(digits, 8, 8)
		if err != nil {
			return nil, "", errors.New("octal escape sequence out of range")
		}
		return append(value, byte(n)), rest, nil
	case c == 'x':
		digits, rest := escapeDigits(text[1:], hexDigits, len(text))
		if digits == "" {
			return nil, "", errors.New(`\x used with no following hex digits`)
		}
		n, err := strconv.ParseUint(digits, 16, 8)
		if err != nil {
			return nil, "", errors.New("hex escape sequence out of range")
		}
		return append(value, byte(n)), rest, nil
	case c == 'u' || c == 'U':
		character, size := UniversalCharacter(text)
		if size == 0 {
			return nil, "", fmt.Errorf(`invalid universal character name after \%c`, c)
		}
		return utf8.AppendRune(value, character), text[size:], nil
	default:
		if i := strings.IndexByte("abeEfnrtv", c); i >= 0 {
			c = "\a\b\x1b\x1b\f\n\r\t\v"[i]
		}
		return append(value, c), text[1:], nil
	}
}

const octalDigits, hexDigits = "01234567", "0123456789abcdefABCDEF"

// escapeDigits splits off up to limit digits, or any number of them in braces.
func escapeDigits(text, alphabet string, limit int) (digits, rest string) {
	if inner, ok := strings.CutPrefix(text, "{"); ok {
		after := strings.TrimLeft(inner, alphabet)
		if rest, closed := strings.CutPrefix(after, "}"); closed {
			return inner[:len(inner)-len(after)], rest
		}
	}
	head := text[:min(limit, len(text))]
	count := len(head) - len(strings.TrimLeft(head, alphabet))
	return text[:count], text[count:]
}

// UniversalCharacter decodes the uXXXX, UXXXXXXXX or u{X} at the start of text, which follows a
// backslash. The size is 0 if there is none.
func UniversalCharacter(text string) (character rune, size int) {
	if text == "" || text[0]|0x20 != 'u' {
		return 0, 0
	}
	length := 4
	if text[0] == 'U' {
		length = 8
	}
	digits, rest := escapeDigits(text[1:], hexDigits, length)
	n, err := strconv.ParseUint(digits, 16, 31)
	if err != nil || len(digits) != length && text[1] != '{' || !utf8.ValidRune(rune(n)) {
		return 0, 0
	}
	return rune(n), len(text) - len(rest)
}

// CharValue returns the value of the text of a Char token, whose type is int.
// Plain char is signed; several characters are packed, the last one lowest.
// With the prefix L it is one character's code point.
func CharValue(text string) (int32, error) {
	narrow := strings.TrimPrefix(text, "L")
	bytes, err := Unquote(narrow)
	switch {
	case err != nil:
		return 0, err
	case bytes == "":
		return 0, errors.New("empty character constant")
	case narrow != text && len(bytes) == 1:
		return int32(bytes[0]), nil
	case narrow != text:
		character, size := utf8.DecodeRuneInString(bytes)
		if size != len(bytes) {
			return 0, errors.New("wide character constant has several characters")
		}
		return character, nil
	case len(bytes) == 1:
		return int32(int8(bytes[0])), nil
	}
	var value int32
	for i := range len(bytes) {
		value = value<<8 | int32(bytes[i])
	}
	return value, nil
}
