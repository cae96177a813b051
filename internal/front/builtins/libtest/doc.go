// Package libtest holds the tests of the built-in library, apart from maths.
// They run kernels through package cl and compare the results with references
// in plain Go and math/big, which share nothing with the library.
package libtest
