// Package ir is the compiler's intermediate representation: structured SSA.
//
// A function is one flat slice of pointer-free instructions, and a Value is
// the index of the instruction that computes it. Control flow is bracketed:
//
//	block ... end           run once
//	if c ... else ... end   run one arm
//	loop inits ... end      run again on each continue
//
// The instructions between two brackets are a region. Every region ends in
// exactly one terminator. A break leaves any enclosing construct and supplies
// its results, the result instructions that follow its end. A continue
// restarts any enclosing loop and supplies its parameters, the param
// instructions that follow the loop. A construct that no break names is
// followed by a terminator, as a rule unreachable.
//
// A value is visible from its instruction to the end of its region, nested
// regions included, so it leaves a construct only as a result. Floating
// instructions (constants, arguments, addresses of variables, work-item
// queries) are the exception: their place means nothing, and they are visible
// anywhere after it.
//
// Integers wrap, shift counts are taken modulo the width, and nothing traps
// but a bad memory access. Arithmetic on short vectors is by component. There
// are no aggregate values: structs and arrays live in slots and globals.
//
// Functions are not edited. A pass reads one and writes another through a
// Builder, which folds constants and numbers values as it goes; a Rewriter
// does the copying that all passes share.
package ir
