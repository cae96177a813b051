package hostmem

const (
	// From a megabyte up, Go's copy may bypass the caches. A kernel that then read the data took 2.5 times as long.
	cachedPiece = 512 << 10
	// Past maxCachedCopy bytes, source and copy would not stay in most last-level caches.
	maxCachedCopy = 8 << 20
)

// Copy is the built-in copy, for data that will soon be read.
func Copy(to, from []byte) {
	size := min(len(to), len(from))
	if overlapsAhead := Address(to)-Address(from) < uintptr(size); size > maxCachedCopy || overlapsAhead {
		copy(to, from)
		return
	}
	for at := 0; at < size; at += cachedPiece {
		copy(to[at:min(at+cachedPiece, size)], from[at:])
	}
}
