package straygen

import (
	"fmt"
	"slices"
	"strings"
)

// home is where an object lives.
type home uint8

const (
	inBuffer home = iota
	inConstantBuffer
	inLocalArgument
	inLocalVariable
	inPrivateArray
	inConstantTable
	inProgramVariable
)

var homes = [...]struct {
	space    string
	capacity int64 // in elements
}{
	inBuffer: {"global", 2048}, inConstantBuffer: {"constant", 512}, inLocalArgument: {"local", 160}, inLocalVariable: {"local", 160},
	inPrivateArray: {"private", 12}, inConstantTable: {"constant", 40}, inProgramVariable: {"global", 40},
}

func (h home) isBuffer() bool   { return h == inBuffer || h == inConstantBuffer }
func (h home) isArgument() bool { return h.isBuffer() || h == inLocalArgument }

// use is what a kernel does with an object. Each is a way to make races rare.
type use uint8

const (
	read    use = iota
	written     // and not read, so work-items may write different values to one place
	counted     // only by atomic additions
	owned       // each work-item reads and writes its own part
	shared      // written with one value, and read between other barriers
)

// element is the type of an object's elements: a scalar, a vector or a struct of scalars.
type element struct {
	integer
	count             int64
	isStruct, isFloat bool // a float is only ever moved, as its bits
}

func (e element) size() int64 { return e.count * e.integer.size() }

func (e element) scalar() element { return element{integer: e.integer, count: 1, isFloat: e.isFloat} }

func (e element) String() string {
	switch name := e.integer.String(); {
	case e.isStruct:
		return "three_" + e.scalar().String()
	case e.count > 1:
		return fmt.Sprintf("%s%d", e.scalar(), e.count)
	case e.isFloat:
		return "float"
	default:
		return name
	}
}

// literal returns an element made of some scalars.
func (e element) literal(scalars []string) string {
	if e.isStruct {
		return fmt.Sprintf("(%s){%s}", e, strings.Join(scalars, ", "))
	}
	return fmt.Sprintf("(%s)(%s)", e, strings.Join(scalars, ", "))
}

// object is a buffer or an array.
type object struct {
	name    string
	number  int
	home    home
	use     use
	element element

	salt, variety, least int64 // of its first contents
	isKept               bool  // a pointer to its second element goes through memory
	length               int64 // in elements, unless it is an argument
}

// initial returns one of the scalars that an object starts with. They are small, so that they can be indices.
func (o *object) initial(scalar int64) int64 {
	return o.element.wrap(int64(uint32(scalar*37+o.salt))%o.variety + o.least)
}

// isFilled reports whether the kernel gives an object its first contents.
func (o *object) isFilled() bool {
	return homes[o.home].space == "local" || o.home == inPrivateArray || o.home == inProgramVariable && o.use != read
}

func (g *generator) addObject(like object) *object {
	o := &object{name: like.name, number: len(g.objects), home: like.home, use: like.use, element: like.element}
	if o.name == "" {
		o.name = g.name("m")
	}
	o.salt, o.variety, o.least = int64(g.IntN(100)), pick[int64](g.random, 3, 8, 13, 61), pick[int64](g.random, 0, 0, 1, -2)
	g.objects = append(g.objects, o)
	if o.home.isArgument() {
		g.addObjectParameter(o)
	}
	return o
}

func (g *generator) anyObject() *object {
	o := object{home: inBuffer, use: pick(g.random, read, read, read, written, written, written, counted, owned)}
	switch n := g.IntN(20); {
	case g.hasBarriers && n < 10:
		o.home, o.use = pick(g.random, inLocalArgument, inLocalVariable), pick(g.random, shared, shared, shared, read, counted)
		if g.percent(20) {
			o.home = inProgramVariable
		}
	case n >= 18:
		o.home, o.use = inPrivateArray, owned
	case n >= 16:
		return g.readOnlyObject(g.anyElement())
	}
	o.element = g.anyElement()
	if o.use == counted {
		o.element = element{integer: pick(g.random, intType, uintType), count: 1}
	} else if o.home == inBuffer && o.element.integer == uintType {
		o.element.isFloat = g.percent(60)
	}
	if o.isFilled() && o.use != read && g.percent(50) { // a neighbour, which must stay as it is
		neighbour := object{home: o.home, use: o.use, element: element{integer: uintType, count: 1}}
		if g.percent(50) {
			defer g.addObject(neighbour)
		} else {
			g.addObject(neighbour)
		}
	}
	return g.addObject(o)
}

func (g *generator) readOnlyObject(e element) *object {
	home := pick(g.random, inBuffer, inConstantBuffer, inConstantTable, inConstantTable, inProgramVariable)
	return g.addObject(object{home: home, use: read, element: e})
}

func (g *generator) anyElement() element {
	e := element{integer: g.anyType(), count: pick[int64](g.random, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, pick[int64](g.random, 4, 8))}
	e.isStruct = e.count == 3
	return e
}

// lengthName is that of the macro or the parameter that counts an object's elements.
func (o *object) lengthName() string { return o.name + "_length" }

// writeProgramScope writes the types, the numbers that fit has chosen, and the variables outside the kernel.
func (g *generator) writeProgramScope() {
	g.write("%s", recordType)
	var structs []element
	for _, o := range g.objects {
		if e := o.element; e.isStruct && !slices.Contains(structs, e) {
			structs = append(structs, e)
			g.write("typedef struct { %s s0, s1, s2; } %s;", e.scalar(), e)
		}
	}
	for _, a := range g.anchors {
		g.write("#define %s %s", a.name, literal(a.bias).text)
	}
	for _, o := range g.objects {
		if o.home.isArgument() {
			continue
		}
		g.write("#define %s %d", o.lengthName(), o.length)
		if o.home == inConstantTable || o.home == inProgramVariable {
			g.write("%s = {%s};", o.declaration(), o.initialiser())
		}
	}
}

func (o *object) declaration() string {
	return fmt.Sprintf("%s %s %s[%s]", homes[o.home].space, o.element, o.name, o.lengthName())
}

func (o *object) initialiser() string {
	var elements []string
	for i := range o.length {
		var scalars []string
		for k := range o.element.count {
			scalars = append(scalars, literal(o.initial(i*o.element.count+k)).text)
		}
		if o.element.isStruct {
			elements = append(elements, "{"+strings.Join(scalars, ", ")+"}")
		} else {
			elements = append(elements, o.element.literal(scalars))
		}
	}
	return strings.Join(elements, ", ")
}

// eachScalar returns the head of a loop in which a group's work-items share an object's scalars, and the text of one.
func (o *object) eachScalar() (loop, scalar string) {
	first, step := "get_local_linear_id()", "get_local_size(0) * get_local_size(1) * get_local_size(2)"
	if o.home == inPrivateArray {
		first, step = "0", "1"
	}
	return fmt.Sprintf("for (uint k = %s; k < %s * %d; k += %s)", first, o.lengthName(), o.element.count, step),
		fmt.Sprintf("((%s %s *)%s)[k]", homes[o.home].space, o.element.scalar(), o.name)
}

// writeVariables declares and fills the kernel's arrays.
func (g *generator) writeVariables() {
	for _, o := range g.objects {
		if o.home == inLocalVariable || o.home == inPrivateArray {
			g.write("%s;", o.declaration())
		}
		if o.isFilled() {
			loop, scalar := o.eachScalar()
			g.write("%s %s = (int)((k * 37 + %d) %% %d) + %d;", loop, scalar, o.salt, o.variety, o.least)
		}
	}
	if g.hasBarriers {
		g.write(barrierText)
	}
}

// sumVariables adds to the hash all the memory that the kernel may have changed, and the host cannot see.
func (g *generator) sumVariables() stmt {
	var sums []stmt
	for _, o := range g.objects {
		if !o.isFilled() {
			continue
		}
		loop, scalar := o.eachScalar()
		g.write("%s h = h * %d + %s;", loop, hashFactor, scalar)
		sums = append(sums, func(it *item) flow {
			if it.isFitting {
				return goesOn
			}
			first, step, t, m := it.numberInGroup, int64(len(it.items)), o.element.integer, it.memories[o.number]
			if o.home == inPrivateArray {
				first, step = 0, 1
			}
			for k := first; k < int64(len(m.bytes))/t.size(); k += step {
				g.mix(it, m.read(it, k*t.size(), t))
			}
			return goesOn
		})
	}
	return sequence(sums...)
}

const hashFactor = 31

func (g *generator) mix(it *item, x int64) {
	it.values[g.hash.slot] = uintType.wrap(it.values[g.hash.slot]*hashFactor + x)
}
