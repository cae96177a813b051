package options

import (
	"fmt"
	"strings"
)

// split cuts text into words at white space. Quotes of either kind group, and are dropped; but see
// keptApostrophe. A backslash escapes a quote or a space, and is otherwise itself, as in a Windows path.
func split(text string) ([]string, error) {
	var words []string
	for {
		text = strings.TrimLeft(text, spaces)
		if text == "" {
			return words, nil
		}
		word, length, err := firstWord(text)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
		text = text[length:]
	}
}

const spaces = " \t\n\v\f\r"

// firstWord returns the word that starts text, and its length as written.
func firstWord(text string) (word string, length int, err error) {
	var out strings.Builder
	for length < len(text) && strings.IndexByte(spaces, text[length]) < 0 {
		rest := text[length:]
		part, size := rest[:1], 1
		switch kept := keptApostrophe(out.String(), rest); {
		case kept > 0:
			part, size = rest[:kept], kept
		case rest[0] == '\\' && len(rest) > 1 && strings.Contains(`"' `, rest[1:2]):
			part, size = rest[1:2], 2
		case rest[0] == '"' || rest[0] == '\'':
			part, size = quoted(rest)
			if size == 0 {
				return "", 0, fmt.Errorf("no closing quote in the options after %s", rest)
			}
		}
		out.WriteString(part)
		length += size
	}
	return out.String(), length, nil
}

// keptApostrophe returns how much of text stands for itself, if it starts with an apostrophe that opens no
// quotation: one within a name (-I o'clock), one without a partner, or a character constant in a macro's
// value (-DC='x'). Other compilers never group with apostrophes, so hosts do not escape these.
// before is the word so far.
func keptApostrophe(before, text string) int {
	if text[0] != '\'' {
		return 0
	}
	if strings.Contains(before, "=") {
		if length := characterConstant(text); length > 0 {
			return length
		}
	}
	opens := before == "" || len(before) == 2 && before[0] == '-' || strings.ContainsAny(before[len(before)-1:], "=/")
	if !opens || !strings.Contains(text[1:], "'") {
		return 1
	}
	return 0
}

// characterConstant returns the length of the 'x', '\n' or '\x41' that starts text, or 0.
func characterConstant(text string) int {
	rest := text[1:]
	if len(rest) > 1 && rest[0] == '\\' {
		rest = strings.TrimLeft(rest[2:], "0123456789abcdefABCDEF")
	} else if rest != "" {
		rest = rest[1:]
	}
	if !strings.HasPrefix(rest, "'") {
		return 0
	}
	return len(text) - len(rest) + 1
}

// quoted returns the content of the quotation that starts text, and its length with the quotes, which is 0
// if it never ends. Backslashes are special only ahead of a quote: each pair there is one backslash, and an
// odd one escapes the quote.
func quoted(text string) (content string, length int) {
	quote, rest := text[:1], text[1:]
	var out strings.Builder
	for {
		part, after, found := strings.Cut(rest, quote)
		if !found {
			return "", 0
		}
		backslashes := trailingBackslashes(part)
		out.WriteString(part[:len(part)-backslashes+backslashes/2])
		if backslashes%2 == 0 {
			return out.String(), len(text) - len(after)
		}
		out.WriteString(quote)
		rest = after
	}
}

func trailingBackslashes(text string) int { return len(text) - len(strings.TrimRight(text, `\`)) }

// Quote returns a word as it must stand in a string of options, so that Parse reads it back unchanged.
func Quote(word string) string {
	if word != "" && !strings.ContainsAny(word, spaces+`"'`) && trailingBackslashes(word) == 0 {
		return word
	}
	parts := strings.Split(word, `"`)
	for i, part := range parts {
		parts[i] += strings.Repeat(`\`, trailingBackslashes(part))
	}
	return `"` + strings.Join(parts, `\"`) + `"`
}
