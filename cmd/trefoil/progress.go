package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// A progress keeps one line on a terminal, which says what a command is doing
// and for how long. Quick stages never show, and other output erases the line first.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer
	stage    string
	since    time.Time
	shown    int // bytes on the line, which are at least its columns
}

type progressKey struct{}

const progressInterval = 250 * time.Millisecond

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// showProgress makes the stages of root's commands appear on its standard error, until stop is called.
func showProgress(root *cobra.Command) (stop func()) {
	p := &progress{terminal: root.ErrOrStderr()}
	root.SetOut(erasing{p, root.OutOrStdout()})
	root.SetErr(erasing{p, p.terminal})
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), progressKey{}, p))
	root.SetContext(ctx)
	go func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-tick:
				p.draw()
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { cancel(); p.begin("") }
}

// beginStage names what a command does from now on.
func beginStage(cmd *cobra.Command, stage string) {
	if ctx := cmd.Context(); ctx != nil {
		if p, ok := ctx.Value(progressKey{}).(*progress); ok {
			p.begin(stage)
		}
	}
}

func (p *progress) begin(stage string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.stage, p.since = stage, time.Now()
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if seconds := int(time.Since(p.since).Seconds()); p.stage != "" && seconds > 0 {
		p.shown, _ = fmt.Fprintf(p.terminal, "\r%s: %d s", p.stage, seconds)
	}
}

func (p *progress) erase() {
	if p.shown > 0 {
		_, _ = fmt.Fprintf(p.terminal, "\r%s\r", strings.Repeat(" ", p.shown))
		p.shown = 0
	}
}

// erasing is a stream that may share the terminal with the line.
type erasing struct {
	*progress
	stream io.Writer
}

func (e erasing) Write(b []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.erase()
	return e.stream.Write(b)
}
