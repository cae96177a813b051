package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Link joins modules into a new one, resolving declarations by name. What
// nobody defines stays a declaration: see Undefined.
func Link(modules ...*Module) (*Module, error) {
	l := linker{funcs: map[string]int{}, globals: map[string]int{}, files: map[string]int{}}
	places := make([]placement, len(modules))
	for i, m := range modules {
		places[i] = l.place(m)
	}
	if len(l.problems) > 0 {
		return nil, errors.Join(l.problems...)
	}
	namedFuncs, namedGlobals := len(l.out.Funcs), len(l.out.Globals)
	for i, m := range modules {
		l.keepOwnDefinitions(m, &places[i])
	}
	// Definitions are relocated only now that it is known which ones stay.
	out := &Module{Funcs: slices.Clone(l.out.Funcs), Globals: slices.Clone(l.out.Globals), Files: l.out.Files}
	for i, m := range modules {
		p := &places[i]
		for j, f := range m.Funcs {
			if l.out.Funcs[p.funcs[j]] == f {
				out.Funcs[p.funcs[j]] = p.relocateFunc(f)
			}
		}
		for j, g := range m.Globals {
			if l.out.Globals[p.globals[j]] == g {
				out.Globals[p.globals[j]] = p.relocateGlobal(g)
			}
		}
	}
	// What a module kept for itself must stay out of a later link, as when this one makes a library.
	for _, f := range out.Funcs[namedFuncs:] {
		f.Linkage = Internal
	}
	for _, g := range out.Globals[namedGlobals:] {
		g.Linkage = Internal
	}
	return out, nil
}

// Undefined returns the names of the functions and globals that a kernel needs but m only declares.
func (m *Module) Undefined() []string {
	var names []string
	note := func(name string, declaration bool) {
		if declaration && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, f := range m.Funcs {
		if f.Kernel == nil {
			continue
		}
		m.Walk(i, func(in *Inst) {
			switch in.Op {
			case OpCall:
				note(m.Funcs[in.imm].Name, m.Funcs[in.imm].IsDeclaration())
			case OpGlobalAddr:
				note(m.Globals[in.imm].Name, m.Globals[in.imm].Declaration)
			}
		})
	}
	for _, g := range m.Globals {
		for _, r := range g.Relocs {
			note(m.Globals[r.Global].Name, m.Globals[r.Global].Declaration)
		}
	}
	return names
}

// Recursive returns a function that can call itself, or nil.
func (m *Module) Recursive() *Func {
	const unseen, active, done = 0, 1, 2
	state := make([]uint8, len(m.Funcs))
	var visit func(int) *Func
	visit = func(index int) *Func {
		f := m.Funcs[index]
		if state[index] == active {
			return f
		}
		if state[index] == unseen {
			state[index] = active
			for i := range f.Insts {
				if in := &f.Insts[i]; in.Op == OpCall {
					if found := visit(int(in.imm)); found != nil {
						return found
					}
				}
			}
			state[index] = done
		}
		return nil
	}
	for index := range m.Funcs {
		if found := visit(index); found != nil {
			return found
		}
	}
	return nil
}

type linker struct {
	out                   Module
	funcs, globals, files map[string]int
	problems              []error
}

// placement gives the new index of each of a module's functions, globals and files.
type placement struct{ funcs, globals, files []int }

func (l *linker) place(m *Module) placement {
	var p placement
	for _, name := range m.Files {
		index, _ := intern(l.files, &l.out.Files, name, name, External)
		p.files = append(p.files, index)
	}
	for _, f := range m.Funcs {
		index, met := intern(l.funcs, &l.out.Funcs, f.Name, f, f.Linkage)
		if old := l.out.Funcs[index]; met && conflict(old, f) {
			l.problems = append(l.problems, fmt.Errorf("conflicting types for '%s'", f.Name))
		} else if met && l.replaces(f.Name, strength(f.IsDeclaration(), f.Linkage), strength(old.IsDeclaration(), old.Linkage)) {
			l.out.Funcs[index] = f
		}
		p.funcs = append(p.funcs, index)
	}
	for _, g := range m.Globals {
		index, met := intern(l.globals, &l.out.Globals, g.Name, g, g.Linkage)
		if old := l.out.Globals[index]; met && old.Space != g.Space {
			l.problems = append(l.problems, fmt.Errorf("conflicting address spaces for '%s'", g.Name))
		} else if met && l.replaces(g.Name, strength(g.Declaration, g.Linkage), strength(old.Declaration, old.Linkage)) {
			l.out.Globals[index] = g
		}
		p.globals = append(p.globals, index)
	}
	return p
}

// conflict reports whether a call meant for one function could reach another of a different type.
func conflict(a, b *Func) bool {
	if !a.IsDeclaration() && !b.IsDeclaration() && a.Linkage == PerModule && b.Linkage == PerModule {
		return false
	}
	return a.Result != b.Result || !slices.Equal(a.Params, b.Params)
}

// keepOwnDefinitions gives a place of its own to each of m's PerModule definitions that lost its name to
// another module's. Two units may well differ in an inline function of one name, if only by their -D options.
func (l *linker) keepOwnDefinitions(m *Module, p *placement) {
	for i, f := range m.Funcs {
		if f.Linkage == PerModule && l.out.Funcs[p.funcs[i]] != f {
			p.funcs[i] = len(l.out.Funcs)
			l.out.Funcs = append(l.out.Funcs, f)
		}
	}
	for i, g := range m.Globals {
		if g.Linkage == PerModule && l.out.Globals[p.globals[i]] != g {
			p.globals[i] = len(l.out.Globals)
			l.out.Globals = append(l.out.Globals, g)
		}
	}
}

// intern returns the index of the item of this name, and whether there was one already.
func intern[T any](byName map[string]int, items *[]T, name string, item T, linkage Linkage) (int, bool) {
	if linkage != Internal {
		if index, ok := byName[name]; ok {
			return index, true
		}
		byName[name] = len(*items)
	}
	*items = append(*items, item)
	return len(*items) - 1, false
}

const strongest = 2

func strength(declaration bool, linkage Linkage) int {
	switch {
	case declaration:
		return 0
	case linkage == Weak || linkage == PerModule:
		return 1
	}
	return strongest
}

func (l *linker) replaces(name string, newer, older int) bool {
	if newer == strongest && older == strongest {
		l.problems = append(l.problems, fmt.Errorf("multiple definitions of '%s'", name))
	}
	return newer > older
}

func (p *placement) relocateFunc(f *Func) *Func {
	moved := *f
	moved.Insts = slices.Clone(f.Insts)
	for i := range moved.Insts {
		in := &moved.Insts[i]
		switch in.Op {
		case OpCall:
			in.imm = uint32(p.funcs[in.imm])
		case OpGlobalAddr:
			in.imm = uint32(p.globals[in.imm])
		}
		if in.Pos != 0 && in.Pos.File() < len(p.files) {
			in.Pos = MakePos(p.files[in.Pos.File()], in.Pos.Line())
		}
	}
	return &moved
}

func (p *placement) relocateGlobal(g *Global) *Global {
	moved := *g
	moved.Relocs = slices.Clone(g.Relocs)
	for i := range moved.Relocs {
		moved.Relocs[i].Global = p.globals[moved.Relocs[i].Global]
	}
	return &moved
}
