// Command generate compiles the built-in library, lib/*.cl, into the tables that package builtins
// embeds. It runs in that package's directory.
//
// Usage:
//
//	go run ./generate [-k]
//
// With -k it reports a file with errors and leaves it out, rather than writing nothing.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	keepGoing := flag.Bool("k", false, "leave out the files that have errors, and write the rest")
	flag.Parse()
	outputs, err := generate(os.DirFS("lib"))
	if err == nil || *keepGoing {
		for name, content := range outputs {
			err = errors.Join(err, replaceFile(name, content))
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// replaceFile never lets a build that runs meanwhile see half a file.
func replaceFile(name, content string) error {
	temporary := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := os.WriteFile(temporary, []byte(content), 0o644); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}
