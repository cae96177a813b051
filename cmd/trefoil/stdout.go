package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// stdout keeps the first failure to write for the command's end. So a run still
// saves its files, and no failure hides in code that ignores it, as cobra's help does.
type stdout struct {
	to      io.Writer
	failure error
}

func newStdout() *stdout {
	// A closed pipe would kill the process without a word. Unlike signal.Ignore, this does not pass to the program of exec.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return &stdout{to: os.Stdout}
}

func (s *stdout) Write(text []byte) (int, error) {
	if s.failure != nil {
		return len(text), nil
	}
	if _, err := s.to.Write(text); err != nil {
		s.failure = fmt.Errorf("output was lost: %w", err)
	}
	return len(text), nil
}
