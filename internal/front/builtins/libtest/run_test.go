package libtest

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// memory is the contents of a buffer or an image.
type memory = []cl.Raw

// launch is a range of work-items. Only the global size is required.
type launch struct {
	global, local, offset []int
	strays                bool // it must be reported for an access out of bounds
}

func (l launch) toRange() cl.Range {
	r := cl.Global(l.global...)
	if l.local != nil {
		r = r.Local(l.local...)
	}
	if l.offset != nil {
		r = r.Offset(l.offset...)
	}
	return r
}

var cpu = sync.OnceValues(func() (*cl.Device, error) { return cl.Fastest(cl.OfType(cl.CPU)) })

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run builds source and runs its kernel "test". Each argument is memory or
// a *picture, and receives what the kernel wrote.
func run(t *testing.T, source string, items launch, args ...any) {
	t.Helper()
	device, err := cpu()
	must(t, err)
	c, err := cl.NewContext(device)
	must(t, err)
	defer func() { must(t, c.Close()) }()
	program, err := c.Build(source, cl.Standard("3.0"))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}

	bound := slices.Clone(args)
	var before, after []cl.Command
	for i, arg := range args {
		if p, ok := arg.(*picture); ok {
			image := newImage(t, c, p)
			bound[i] = image
			before, after = append(before, image.Write(p.data, cl.Region{})), append(after, image.Read(p.data, cl.Region{}))
		}
	}
	err = c.Queue().Run(t.Context(), append(before, program.Call("test", items.toRange(), bound...))...)
	if _, strayed := errors.AsType[*cl.StrayError](err); strayed != items.strays || err != nil && !strayed {
		t.Fatalf("got error %v\n%s", err, source)
	}
	must(t, c.Queue().Run(t.Context(), after...))
}

func newImage(t *testing.T, c *cl.Context, p *picture) *cl.Image {
	t.Helper()
	config := cl.ImageConfig{Format: cl.Format{Order: cl.ChannelOrder(p.order.code), Type: cl.ChannelType(p.code)}}
	for d, field := range []*int{&config.Width, &config.Height, &config.Depth}[:p.axes] {
		*field = p.size[d]
	}
	if len(p.size) > p.axes {
		config.Layers = p.size[p.axes]
	}
	if p.name == buffer.name {
		pixels, err := cl.NewBuffer[cl.Raw](c, cl.ReadWrite, len(p.data))
		must(t, err)
		config.Buffer = pixels
	}
	image, err := c.NewImage(config)
	must(t, err)
	return image
}
