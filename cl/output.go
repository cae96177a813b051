package cl

import (
	"io"
	"os"
	"sync"
)

// SetOutput sends what kernels on Trefoil's devices print to w instead of
// standard output. Vendors' drivers always print to standard output.
//
// If w returns an error, the launch runs to its end and then fails with it.
func (c *Context) SetOutput(w io.Writer) {
	c.output.mu.Lock()
	defer c.output.mu.Unlock()
	c.output.to = w
}

type output struct {
	mu sync.Mutex
	to io.Writer
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.to == nil {
		return os.Stdout.Write(text)
	}
	return o.to.Write(text)
}
