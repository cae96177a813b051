package token

import "hash/maphash"

// Name is an interned string. Names are dense, so a slice indexed by Name
// serves as a symbol table. The zero Name is the empty string.
type Name int32

// Names interns the text of one translation unit's tokens.
type Names struct {
	texts []string
	// slots is an open-addressed table, at most half full.
	slots []slot
	seed  maphash.Seed
}

type slot struct {
	hash uint32
	name Name
}

// NewNames returns a table in which reserved[i] has the Name i+1, so that a
// parser can declare its keywords as constants. They must be distinct.
func NewNames(reserved []string) *Names {
	n := &Names{texts: make([]string, 1, 512), slots: make([]slot, 1024), seed: maphash.MakeSeed()}
	for _, text := range reserved {
		n.Intern(text)
	}
	return n
}

// Len returns one more than the highest Name so far.
func (n *Names) Len() int { return len(n.texts) }

// Text returns the string that name stands for.
func (n *Names) Text(name Name) string { return n.texts[name] }

// Intern returns the Name of text.
func (n *Names) Intern(text string) Name {
	if text == "" {
		return 0
	}
	hash, mask := uint32(maphash.String(n.seed, text)), uint32(len(n.slots)-1)
	i := hash & mask
	for ; n.slots[i].name != 0; i = (i + 1) & mask {
		if s := n.slots[i]; s.hash == hash && n.texts[s.name] == text {
			return s.name
		}
	}
	name := Name(len(n.texts))
	n.texts = append(n.texts, text)
	n.slots[i] = slot{hash, name}
	if 2*len(n.texts) > len(n.slots) {
		n.grow()
	}
	return name
}

func (n *Names) grow() {
	old := n.slots
	n.slots = make([]slot, 4*len(old))
	mask := uint32(len(n.slots) - 1)
	for _, s := range old {
		if s.name == 0 {
			continue
		}
		i := s.hash & mask
		for n.slots[i].name != 0 {
			i = (i + 1) & mask
		}
		n.slots[i] = s
	}
}

// Spelling returns the text of a token.
func (n *Names) Spelling(t Token) string {
	switch {
	case t.Name != 0:
		return n.texts[t.Name]
	case t.Flags&Digraph != 0:
		return digraphs[t.Kind]
	}
	return t.Kind.String()
}

var digraphs = [...]string{LBracket: "<:", RBracket: ":>", LBrace: "<%", RBrace: "%>", Hash: "%:", HashHash: "%:%:"}
