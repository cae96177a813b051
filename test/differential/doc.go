// Package differential holds tests only. They run random kernels from package
// kernelgen on the CPU device, with each instruction set, and compare the
// results with those of the interpreter on the front end's own IR.
//
//	go test ./test/differential -run Random -first 1000 -kernels 5000
//
// A failure says whether the vectoriser or the machine back end is at fault, and
// prints the shrunk kernel with its launch. Saved in testdata, that text is a
// regression test. `CGO_ENABLED=0 go test -c` makes a static binary that needs
// no other file, for a machine with another processor.
package differential
