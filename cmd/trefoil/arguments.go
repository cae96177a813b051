package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/cmd/trefoil/internal/datafile"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

// argument is what one NAME[:TYPE]=VALUE of the command line has become.
type argument struct {
	param *ir.KernelParam
	given bool
	value any // for cl.Kernel.Call

	dialect datafile.Dialect
	array   *datafile.Array
	read    *cl.Command // brings array up to date; nil unless it is a buffer or an image
}

// arguments is the arguments of a kernel, by parameter.
type arguments struct {
	kernel *cl.Kernel
	list   []argument
}

func (args *arguments) named(name string) *argument {
	if i := slices.IndexFunc(args.list, func(a argument) bool { return a.param.Name == name }); i >= 0 {
		return &args.list[i]
	}
	return nil
}

func (args *arguments) values() []any {
	values := make([]any, len(args.list))
	for i, a := range args.list {
		values[i] = a.value
	}
	return values
}

func parseArguments(cmd *cobra.Command, c *cl.Context, kernel *cl.Kernel, words []string, tables tableFlags) (*arguments, error) {
	args, params := &arguments{kernel: kernel}, driver.ParamsOf(kernel)
	for i := range params {
		args.list = append(args.list, argument{param: &params[i]})
	}
	if err := tables.applyTo(args); err != nil {
		return nil, err
	}
	var problems []error
	for _, word := range words {
		key, text, ok := strings.Cut(word, "=")
		name, typeName, _ := strings.Cut(key, ":")
		var err error
		switch a := args.named(name); {
		case !ok:
			err = errors.New("it must have the form NAME=VALUE")
		case a == nil:
			err = errors.New("the kernel has no such parameter")
		case a.given:
			err = errors.New("it is given twice")
		default:
			a.given = true
			err = a.parse(cmd, c, typeName, text)
			if err == nil && a.array != nil && strings.HasPrefix(text, "@") {
				remark(cmd, "%s: %s", name, strings.Join(append([]string{fmt.Sprint(a.array, " from ", text[1:])}, a.array.Notes...), "; "))
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("argument %s: %s", name, strings.TrimPrefix(err.Error(), "cl: ")))
		}
	}
	for _, a := range args.list {
		if !a.given {
			problems = append(problems, fmt.Errorf("argument %s is missing; give it as %s=%s", a.param.Name, a.param.Name, forms(a.param)))
		}
	}
	if problems != nil {
		return nil, errors.Join(append(problems, fmt.Errorf("the kernel is %v", kernel))...)
	}
	return args, nil
}

// forms returns the ways to write a value for a parameter.
func forms(p *ir.KernelParam) string {
	switch {
	case p.Kind == ir.ParamBuffer:
		return "1,2,3 or @FILE or zeros:N"
	case p.Kind == ir.ParamLocal:
		return "local:N"
	case p.Kind == ir.ParamImage:
		return "@FILE or zeros:WIDTHxHEIGHT"
	case p.Kind == ir.ParamSampler:
		return "nearest or linear, and any of normalized, border, repeat and mirror after commas"
	case p.Layout != nil && p.Layout.Len == 1:
		return "NUMBER"
	}
	return "NUMBER,NUMBER,..."
}

func (a *argument) wrongForm(text string) error {
	return fmt.Errorf("%s takes %s, not %.40q", signature.TypeOf(a.param), forms(a.param), text)
}

// layout returns the type of the data: the one named, or else the parameter's.
func (a *argument) layout(typeName string) (*ir.Layout, error) {
	switch {
	case typeName == "" && a.param.Layout != nil:
		return a.param.Layout, nil
	case typeName == "" && a.param.Kind == ir.ParamImage:
		typeName = "float4"
	case typeName == "":
		return nil, fmt.Errorf("%s has no known layout; name a type, as in %s:float=1,2", a.param.TypeName, a.param.Name)
	}
	if l := signature.Builtin(typeName); l != nil {
		return l, nil
	}
	return nil, fmt.Errorf("%q is not a type of number or vector", typeName)
}

func (a *argument) parse(cmd *cobra.Command, c *cl.Context, typeName, text string) error {
	if a.param.Kind == ir.ParamSampler {
		return a.parseSampler(c, text)
	}
	if a.param.Kind == ir.ParamBuffer && text == "null" {
		return nil
	}
	layout, err := a.layout(typeName)
	if err != nil {
		return err
	}
	element, err := datafile.ElementOf(layout)
	if err != nil {
		return err
	}
	count, local := strings.CutPrefix(text, "local:")
	if local != (a.param.Kind == ir.ParamLocal) {
		return a.wrongForm(text)
	}
	if local {
		_, size, err := parseShape(count, element, c.Queue().Device().LocalMemory)
		a.value = cl.Local[cl.Raw](size)
		return err
	}
	a.array, err = a.parseData(text, layout, element, c.Queue().Device().MaxBuffer)
	if err != nil {
		return err
	}
	raw := unsafe.Slice((*cl.Raw)(&a.array.Data[0]), len(a.array.Data))
	switch a.param.Kind {
	case ir.ParamImage:
		return a.makeImage(cmd, c, layout)
	case ir.ParamBuffer:
		b, err := cl.NewBufferFrom(c, cl.ReadWrite, raw)
		if err == nil {
			a.value, a.read = b, new(b.Read(raw, 0))
		}
		return err
	}
	a.value = raw
	if a.array.Len() != 1 && typeName == "" {
		return fmt.Errorf("it is one %s, not %d", element.Name, a.array.Len())
	}
	return nil
}

// parseShape reads sizes, fastest first, and returns them slowest first with their bytes.
func parseShape(text string, e datafile.Element, limit int64) (shape []int, size int, err error) {
	shape, err = parseSizes(text)
	if err != nil {
		return nil, 0, err
	}
	size = e.Size
	for _, n := range shape {
		if int64(n) > limit/int64(size) {
			return nil, 0, fmt.Errorf("%s elements of %s exceed the device's limit of %d bytes", text, e.Name, limit)
		}
		size *= n
	}
	slices.Reverse(shape)
	return shape, size, nil
}

func (a *argument) parseData(text string, layout *ir.Layout, e datafile.Element, limit int64) (*datafile.Array, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return datafile.Load(path, e, a.dialect)
	}
	if sizes, ok := strings.CutPrefix(text, "zeros:"); ok {
		shape, size, err := parseShape(sizes, e, limit)
		return &datafile.Array{Element: e, Shape: shape, Data: make([]byte, size)}, err
	}
	if a.param.Kind == ir.ParamValue && layout.Scalar != "" && !strings.Contains(text, ",") {
		text += strings.Repeat(","+text, layout.Len-1) // one number fills a vector, as in OpenCL C
	}
	array, err := datafile.ParseList(text, e)
	if err != nil {
		return nil, fmt.Errorf("%w; %s takes %s", err, signature.TypeOf(a.param), forms(a.param))
	}
	return array, nil
}

func (a *argument) makeImage(cmd *cobra.Command, c *cl.Context, pixel *ir.Layout) error {
	config := cl.ImageConfig{Format: cl.Format{
		Order: map[int]cl.ChannelOrder{1: cl.R, 2: cl.RG, 4: cl.RGBA}[pixel.Len],
		Type: map[string]cl.ChannelType{
			"float": cl.Float32, "half": cl.Float16, "char": cl.Int8, "short": cl.Int16, "int": cl.Int32,
			"uchar": cl.Uint8, "ushort": cl.Uint16, "uint": cl.Uint32,
		}[pixel.Scalar],
	}}
	if config.Format.Order == 0 || config.Format.Type == 0 {
		return fmt.Errorf("no image has pixels of %s", pixel.Name)
	}
	sizes := map[ir.ImageKind][]*int{
		ir.Image1D:       {&config.Width},
		ir.Image1DBuffer: {&config.Width},
		ir.Image1DArray:  {&config.Layers, &config.Width},
		ir.Image2D:       {&config.Height, &config.Width},
		ir.Image2DArray:  {&config.Layers, &config.Height, &config.Width},
		ir.Image3D:       {&config.Depth, &config.Height, &config.Width},
	}[a.param.Image]
	if len(sizes) != len(a.array.Shape) {
		return fmt.Errorf("%s has %d dimensions, and the data is %v", a.param.TypeName, len(sizes), a.array)
	}
	for i, n := range a.array.Shape {
		*sizes[i] = n
	}
	var err error
	if a.param.Image == ir.Image1DBuffer {
		config.Buffer, err = cl.NewBuffer[byte](c, cl.ReadWrite, len(a.array.Data))
		if err != nil {
			return err
		}
	}
	image, err := c.NewImage(config)
	if err != nil {
		return err
	}
	a.value, a.read = image, new(image.Read(a.array.Data, cl.Region{}))
	return c.Queue().Run(cmd.Context(), image.Write(a.array.Data, cl.Region{}))
}

func (a *argument) parseSampler(c *cl.Context, text string) (err error) {
	var config cl.SamplerConfig
	for word := range strings.SplitSeq(text, ",") {
		switch word {
		case "nearest", "linear":
			config.Linear = word == "linear"
		case "normalized":
			config.Normalized = true
		case "border":
			config.Addressing = cl.ClampToBorder
		case "repeat":
			config.Addressing, config.Normalized = cl.Repeat, true
		case "mirror":
			config.Addressing, config.Normalized = cl.MirroredRepeat, true
		default:
			return a.wrongForm(word)
		}
	}
	a.value, err = c.NewSampler(config)
	return err
}
