// Package mathtest holds the tests of the maths built-ins, and nothing else.
//
// They run kernels on the CPU device and measure the results against package math for float and
// against package bigmath for double. For a long sweep that prints each function's worst error:
//
//	go test ./internal/front/builtins/mathtest -v -timeout 0 -samples 20000
package mathtest
