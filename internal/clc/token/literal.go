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
		if value, text, err = appendEscape(value, text[1:]); err != nil {
			return "", err
		}
	}
	return string(value), nil
}

// appendEscape decodes the escape at the start of text, which follows a
// backslash, and returns the rest.
func appendEscape(value []byte, text string) ([]byte, string, error) {
	const octal, hexadecimal = "01234567", "0123456789abcdefABCDEF"
	leading := func(text, digits string, limit int) string {
		text = text[:min(limit, len(text))]
		return text[:len(text)-len(strings.TrimLeft(text, digits))]
	}
	switch c := text[0]; {
	case c >= '0' && c <= '7':
		digits := leading(text, octal, 3)
		n, err := strconv.ParseUint(digits, 8, 8)
		if err != nil {
			return nil, "", errors.New("octal escape sequence out of range")
		}
		return append(value, byte(n)), text[len(digits):], nil
	case c == 'x':
		digits := leading(text[1:], hexadecimal, len(text))
		if digits == "" {
			return nil, "", errors.New(`\x used with no following hex digits`)
		}
		n, err := strconv.ParseUint(digits, 16, 8)
		if err != nil {
			return nil, "", errors.New("hex escape sequence out of range")
		}
		return append(value, byte(n)), text[1+len(digits):], nil
	case c == 'u' || c == 'U':
		length := 4
		if c == 'U' {
			length = 8
		}
		digits := leading(text[1:], hexadecimal, length)
		n, err := strconv.ParseUint(digits, 16, 31)
		if err != nil || len(digits) != length || !utf8.ValidRune(rune(n)) {
			return nil, "", fmt.Errorf(`invalid universal character name \%c%s`, c, digits)
		}
		return utf8.AppendRune(value, rune(n)), text[1+length:], nil
	default:
		if i := strings.IndexByte("abefnrtv", c); i >= 0 {
			c = "\a\b\x1b\f\n\r\t\v"[i]
		}
		return append(value, c), text[1:], nil
	}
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
