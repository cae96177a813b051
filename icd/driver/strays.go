//go:build icd && linux

package main

import (
	"fmt"
	"hash/maphash"
	"sync"
	"syscall"
	"weak"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// strayLog writes reports of stray accesses to standard error, once for each source line. Few hosts set
// a context's callback, so nobody would hear of the mistake otherwise; but many repeat it in every launch.
type strayLog struct {
	mu      sync.Mutex
	seed    maphash.Seed
	shown   map[sourceLine]bool
	digests map[weak.Pointer[core.Program]]uint64 // so that a launch need not read a whole program
}

type sourceLine struct {
	program uint64 // its digest, since hosts build one text again and again
	file    string
	line    int
}

// maxShownLines bounds the memory, and the output, of a host that keeps generating new sources with the same mistake.
const maxShownLines = 1024

var shownStrays = strayLog{seed: maphash.MakeSeed(), shown: map[sourceLine]bool{}, digests: map[weak.Pointer[core.Program]]uint64{}}

func (l *strayLog) show(p *core.Program, report *core.StrayError) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range report.Strays {
		if len(l.shown) == maxShownLines {
			return
		}
		s := &report.Strays[i]
		at := sourceLine{l.digestOf(p), s.File, s.Line}
		if l.shown[at] {
			continue
		}
		l.shown[at] = true
		message := fmt.Appendf(nil, "trefoil: kernel %s: %s\n", s.Kernel, s)
		if len(l.shown) == maxShownLines {
			message = fmt.Appendf(message, "trefoil: %d lines have been reported, and no more will be\n", maxShownLines)
		}
		// Package os would end the process if this were a closed pipe, whatever the host has arranged.
		_, _ = syscall.Write(syscall.Stderr, message)
	}
}

// digestOf returns a hash of a program's text or, if it was made from binaries or by linking, of its code.
func (l *strayLog) digestOf(p *core.Program) uint64 {
	key := weak.Make(p)
	if digest, known := l.digests[key]; known {
		return digest
	}
	var hash maphash.Hash
	hash.SetSeed(l.seed)
	if source, isText := p.Source.(clc.Source); isText {
		hash.WriteString(source.Text)
	} else {
		for _, d := range p.Devices {
			hash.Write(must(p.Record(d)).Binary())
		}
	}
	if len(l.digests) == maxShownLines {
		clear(l.digests)
	}
	l.digests[key] = hash.Sum64()
	return hash.Sum64()
}
