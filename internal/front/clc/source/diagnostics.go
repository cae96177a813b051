package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Severity says how much a diagnostic matters.
type Severity uint8

// The severities, in rising order.
const (
	Note Severity = iota
	Warning
	Error
)

// String returns the word that the build log uses.
func (s Severity) String() string {
	return [...]string{"note", "warning", "error"}[s]
}

// Diagnostic is one message. It does not refer to the Set that it came from.
type Diagnostic struct {
	Severity Severity
	// Position is zero if the message concerns no place in the source.
	Position Position
	Message  string

	// sourceLine is the text of the line at Position.
	sourceLine string
	// includedFrom lists the #include directives that lead to Position,
	// outermost first.
	includedFrom []Position
	// notes holds the macro expansions behind Position, then any explanations.
	notes []Diagnostic
}

const (
	// maxErrors is the number of errors after which Diagnostics gives up.
	maxErrors = 20
	// maxWarnings keeps the log of a generated source readable.
	maxWarnings = 100
	// maxTrail bounds the includes, macros and notes shown for one message.
	maxTrail = 8
	// maxMessage and maxExcerpt bound the bytes of a message and a source line.
	maxMessage = 4096
	maxExcerpt = 160
)

// Diagnostics collects the messages of one translation unit.
type Diagnostics struct {
	// Files resolves positions, and must be set.
	Files *Set
	// NoWarnings drops warnings (-w), and wins over WarningsAreErrors (-Werror).
	NoWarnings, WarningsAreErrors bool

	list             []Diagnostic
	errors, warnings int
	stopped          bool
	lastKept         bool
}

// Errorf reports an error.
func (d *Diagnostics) Errorf(pos Pos, format string, args ...any) {
	d.lastKept = false
	if d.stopped {
		return
	}
	if d.errors == maxErrors {
		d.Fatalf(NoPos, "too many errors, stopping now")
		d.lastKept = false
		return
	}
	d.errors++
	d.add(Error, pos, fmt.Sprintf(format, args...))
}

// Fatalf reports an error after which going on is pointless: later messages
// are dropped and Stopped reports true.
func (d *Diagnostics) Fatalf(pos Pos, format string, args ...any) {
	d.lastKept = false
	if d.stopped {
		return
	}
	d.errors++
	d.stopped = true
	d.add(Error, pos, fmt.Sprintf(format, args...))
}

// Notef adds a note to the error or warning just reported, unless that was dropped.
func (d *Diagnostics) Notef(pos Pos, format string, args ...any) {
	if !d.lastKept {
		return
	}
	if last := &d.list[len(d.list)-1]; len(last.notes) < 2*maxTrail {
		last.notes = append(last.notes, d.describe(Note, pos, fmt.Sprintf(format, args...)))
	}
}

// HasErrors reports whether the build has failed.
func (d *Diagnostics) HasErrors() bool { return d.errors > 0 }

// Errors returns the number of errors kept so far.
func (d *Diagnostics) Errors() int { return d.errors }

// Stopped reports whether a fatal error, or one error too many, was reported.
func (d *Diagnostics) Stopped() bool { return d.stopped }

// List returns the errors and warnings in the order of reporting.
func (d *Diagnostics) List() []Diagnostic { return d.list }

// String returns the build log.
func (d *Diagnostics) String() string {
	var log strings.Builder
	for _, diagnostic := range d.list {
		diagnostic.write(&log)
	}
	return log.String()
}

func (d *Diagnostics) add(severity Severity, pos Pos, message string) {
	diagnostic := d.describe(severity, pos, message)
	diagnostic.includedFrom = d.includeTrail(pos)
	diagnostic.notes = d.macroTrail(pos)
	d.list = append(d.list, diagnostic)
	d.lastKept = true
}

func (d *Diagnostics) describe(severity Severity, pos Pos, message string) Diagnostic {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	diagnostic := Diagnostic{Severity: severity, Message: printable(message)}
	pos = d.Files.inFile(pos)
	if pos != NoPos {
		file, offset := d.Files.locate(pos)
		diagnostic.Position = file.position(offset)
		diagnostic.sourceLine = file.lineText(offset)
	}
	return diagnostic
}

// includeTrail returns the innermost includes around pos, outermost first.
func (d *Diagnostics) includeTrail(pos Pos) []Position {
	var trail []Position
	for pos = d.Files.inFile(pos); pos != NoPos && len(trail) < maxTrail; {
		file, _ := d.Files.locate(pos)
		pos = d.Files.inFile(file.includedAt)
		if pos != NoPos {
			trail = append(trail, d.Files.Position(pos))
		}
	}
	slices.Reverse(trail)
	return trail
}

// macroTrail returns a note for each of the innermost macros that produced
// pos, outermost first.
func (d *Diagnostics) macroTrail(pos Pos) []Diagnostic {
	var trail []Diagnostic
	for pos < 0 && len(trail) < maxTrail {
		token := d.Files.expanded[-pos-1]
		e := d.Files.expansions[token.expansion]
		if token.spelling != NoPos {
			trail = append(trail, d.describe(Note, token.spelling, "expanded from macro '"+e.macro+"'"))
		}
		pos = e.use
	}
	slices.Reverse(trail)
	return trail
}

// String returns the diagnostic as it appears in the build log.
func (d Diagnostic) String() string {
	var text strings.Builder
	d.write(&text)
	return text.String()
}

func (d Diagnostic) write(log *strings.Builder) {
	for _, from := range d.includedFrom {
		fmt.Fprintf(log, "In file included from %s:%d:\n", printable(from.File), from.Line)
	}
	if d.Position == (Position{}) {
		fmt.Fprintf(log, "%s: %s\n", d.Severity, d.Message)
	} else {
		fmt.Fprintf(log, "%s: %s: %s\n", printable(d.Position.String()), d.Severity, d.Message)
		writeExcerpt(log, d.sourceLine, d.Position.Column-1)
	}
	for _, note := range d.notes {
		note.write(log)
	}
}

// writeExcerpt prints the part of line around offset, and a caret under it.
func writeExcerpt(log *strings.Builder, line string, offset int) {
	offset = min(offset, len(line))
	before, after := line[:offset], line[offset:]
	if len(line) > maxExcerpt {
		if len(before) > maxExcerpt/2 {
			before = "..." + before[len(before)-maxExcerpt/2:]
		}
		if len(after) > maxExcerpt/2 {
			after = after[:maxExcerpt/2] + "..."
		}
	}
	before = printable(before)
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	fmt.Fprintf(log, "%s%s\n%s^\n", before, printable(after), indent)
}

// printable replaces invalid UTF-8 and control characters, so that the log is
// a sound C string, decodes in any host language and cannot steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' || r >= 0x7f && r < 0xa0 {
			return utf8.RuneError
		}
		return r
	}, text)
}
