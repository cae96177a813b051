// Package packaging holds the make rules that install Trefoil and build its
// Debian package. Its tests use what they install as a user outside the
// checkout would. It has no Go code of its own.
package packaging
