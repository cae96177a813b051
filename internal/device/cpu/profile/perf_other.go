//go:build !linux

package profile

import "errors"

// Add fails.
func (*Perf) Add(Code) error { return errors.ErrUnsupported }
