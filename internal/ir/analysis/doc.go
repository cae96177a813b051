// Package analysis answers questions about a function of the IR, for the optimiser and for every back end.
//
// It takes valid IR and changes nothing. Every answer is safe: "yes" is a proof, and "no" may only
// mean that the analysis cannot tell. Most cost one walk over the function or the loop in question; a few repeat it until nothing changes.
//
//	structure.go  what encloses an instruction, and what flows into a parameter or result
//	dead.go       what nothing depends on
//	induction.go  a loop's counters, and how other values grow with them
//	loops.go      how a loop ends, and after how many trips
//	guards.go     what a condition implies, and the ifs that turn work-items away
//	ranges.go     the least and greatest that an integer can be
//	bounds.go     the same for given inputs, at each place in the code, as an interval.go
//	alignment.go  the powers of two that divide an integer or an address
//	alias.go      which accesses may touch the same memory
//	waiting.go    the loops in which a work-item may wait for another
//
// A question that needs tables about the whole function is a method of Func, which builds each table
// once, when it is first wanted. The others are plain functions, and also work on a function that is still being built.
package analysis
