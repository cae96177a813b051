package confine

import "github.com/trefoil/trefoil/internal/ir"

// A work-item goes on after a mistake, and what it then does wrong mostly follows from that. So a traced kernel
// reports only each work-item's first. It leaves a key in that work-item's word of a Ledger, and the host counts the keys.
//
//	stray #site i object   =>   if ledger[id] == 0 { ledger[id] = key(site, object); stray #site i object }

// Ledger is the memory for that. It must be zero at first, and stays so unless there is a mistake.
type Ledger struct {
	Address uint64
	Words   []uint32
}

const (
	// maxLedgerWords bounds the address space that a launch takes. In a larger one work-items share words, so counts may be too low.
	maxLedgerWords = 1 << 28
	// A key has the site plus one in its low bits, and as much of the object's number as fits above them.
	keySiteBits = 20
)

// LedgerWords returns how many words a launch needs in its Ledger, which may be none.
func (c *Confined) LedgerWords(l *Launch) int {
	if !c.hasLedger {
		return 0
	}
	words := uint64(1)
	for _, size := range l.Global {
		words = min(words*min(size, maxLedgerWords), maxLedgerWords)
	}
	return int(words)
}

// keepsLedger reports whether the function's mistakes go in the ledger. A called one cannot ask which work-item it is in.
func (w *writer) keepsLedger() bool { return w.traced != nil && w.f.index == w.kernel }

// stray emits an ir.OpStray, of new values.
func (w *writer) stray(site int, index, object ir.Value) {
	if !w.keepsLedger() {
		w.Stray(site, index, object)
		return
	}
	key := func(site int) ir.Value {
		return w.BinaryInt(ir.OpOr, w.BinaryInt(ir.OpShl, object, keySiteBits), int64(site)+1)
	}
	word := w.ledgerWord()
	if old := w.Load(ir.I32, word, 4, 0); w.reports[site].isMark {
		w.If(w.Compare(ir.OpEq, old, key(site-1)))
	} else {
		w.If(w.CompareInt(ir.OpEq, old, 0))
		w.Store(word, key(site), 4, 0)
	}
	w.Stray(site, index, object)
	w.End()
}

func (w *writer) ledgerWord() ir.Value {
	ask := func(q ir.Query, dim int) ir.Value { return w.Resize(w.WorkItem(q, dim), ir.I32, false) }
	id := w.Int(ir.I32, 0)
	for dim := 2; dim >= 0; dim-- {
		id = w.Binary(ir.OpAdd, w.Binary(ir.OpMul, id, ask(ir.GlobalSize, dim)), w.Binary(ir.OpSub, ask(ir.GlobalID, dim), ask(ir.GlobalOffset, dim)))
	}
	w.hasLedger = true
	start := w.Convert(ir.OpIntToPtr, ir.PtrGlobal, w.extra(extra{kind: ledgerAddress}))
	return w.PtrAdd(start, w.BinaryInt(ir.OpMul, w.BinaryInt(ir.OpAnd, id, maxLedgerWords-1), 4))
}

// counts returns how many work-items have left each key.
func (t Ledger) counts() map[uint32]int {
	counts := map[uint32]int{}
	for _, key := range t.Words {
		if key != 0 {
			counts[key]++
		}
	}
	return counts
}

func (r *Record) key() uint32 { return uint32(r.Object)<<keySiteBits | uint32(r.Site+1) }
