package straygen

// memory is an object's bytes, and enough of their history to find races.
type memory struct {
	bytes []byte
	cells []cell // by byte; nil if there can be no race
}

type cell struct {
	readers, writers stamp
	// isUnspecified says that work-items have written different values, in no set order.
	isUnspecified bool
}

// stamp says who has touched a byte last. The work-item and the group are -1 if there have been several.
type stamp struct {
	item, group, phase int32
	isSet              bool
}

// isConcurrent reports whether nothing orders the stamp's accesses before what a work-item does now.
func (s stamp) isConcurrent(it *item) bool {
	return s.isSet && s.item != int32(it.number) && (s.group != it.serial || s.phase == it.phase)
}

func (s *stamp) add(it *item) {
	now := stamp{int32(it.number), it.serial, it.phase, true}
	if s.isConcurrent(it) {
		now.item = -1
		if s.group != it.serial {
			now.group = -1
		}
	}
	*s = now
}

func initialBytes(o *object, size int64) []byte {
	t := o.element.integer
	m := memory{bytes: make([]byte, size+t.size())} // a ragged buffer ends with part of a scalar
	for k := int64(0); k*t.size() < size; k++ {
		m.set(k*t.size(), t, o.initial(k))
	}
	return m.bytes[:size]
}

func newMemory(o *object, size int64) *memory {
	m := &memory{bytes: initialBytes(o, size)}
	if o.use != read && o.home != inPrivateArray {
		m.cells = make([]cell, size)
	}
	return m
}

func (m *memory) get(offset int64, t integer) (x int64) {
	for i, b := range m.bytes[offset:][:t.size()] {
		x |= int64(b) << (8 * i)
	}
	return t.wrap(x)
}

func (m *memory) set(offset int64, t integer, x int64) {
	for i := range t.size() {
		m.bytes[offset+i] = byte(x >> (8 * i))
	}
}

func (m *memory) read(it *item, offset int64, t integer) int64 {
	for i := offset; m.cells != nil && i < offset+t.size(); i++ {
		c := &m.cells[i]
		discardIf(c.isUnspecified || c.writers.isConcurrent(it))
		c.readers.add(it)
	}
	return m.get(offset, t)
}

func (m *memory) write(it *item, offset int64, t integer, x int64) {
	for i := offset; m.cells != nil && i < offset+t.size(); i++ {
		c := &m.cells[i]
		discardIf(c.readers.isConcurrent(it))
		c.isUnspecified = c.isUnspecified || c.writers.isConcurrent(it) && m.bytes[i] != byte(x>>(8*(i-offset)))
		c.writers.add(it)
	}
	m.set(offset, t, x)
}
