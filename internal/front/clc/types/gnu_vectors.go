package types

import "strings"

// vectorForm returns the form for one of clang's functions on vectors, or nil.
func vectorForm(short string) func(gnuCall) *Expr {
	switch short {
	case "shufflevector":
		return gnuCall.shuffleVector
	case "reduce_add", "reduce_mul", "reduce_and", "reduce_or", "reduce_xor", "reduce_min", "reduce_max":
		return func(g gnuCall) *Expr { return g.with(1, g.reduce) }
	}
	name, ok := strings.CutPrefix(short, "elementwise_")
	if !ok {
		return nil
	}
	count := len(cFunctionNamed(name).signature) - 1
	switch name {
	case "abs", "popcount":
		count = 1
	case "min", "max", "add_sat", "sub_sat":
		count = 2
	}
	if count < 1 {
		return nil
	}
	return func(g gnuCall) *Expr {
		return g.with(count, func(arguments []*Expr) *Expr { return g.elementwise(name, arguments...) })
	}
}

// elementwise applies the function that clang gives a name to scalars or vectors of one type.
func (g gnuCall) elementwise(name string, arguments ...*Expr) *Expr {
	t := arguments[0].Type
	if t.Scalar().IsFloating() && (name == "abs" || name == "min" || name == "max") {
		name = "f" + name
	}
	if f := cFunctionNamed(name); f.name != "" {
		name = f.name
	}
	// OpenCL's abs gives an unsigned type, but clang's does not.
	return g.convert(g.callLibrary(g.pos, name, arguments...), t)
}

// reduce combines the components of a vector, from the first to the last.
func (g gnuCall) reduce(arguments []*Expr) *Expr {
	t, name := arguments[0].Type, strings.TrimPrefix(g.short, "reduce_")
	op, isOperator := map[string]Op{"add": Add, "mul": Multiply, "and": And, "or": Or, "xor": Xor}[name]
	if t.Kind != Vector || isOperator && !t.Elem.IsInteger() {
		return g.refuse(arguments[0], "a vector, of integers unless it is min or max")
	}
	s := saved{checker: g.checker}
	vector := s.save(arguments[0])
	result := g.selectLanes(g.pos, vector(), laneNumbers[:1])
	for i := int64(1); i < t.Len; i++ {
		next := g.selectLanes(g.pos, vector(), laneNumbers[i:i+1])
		if isOperator {
			result = g.apply(op, result, next)
		} else {
			result = g.elementwise(name, result, next)
		}
	}
	return s.before(result)
}

func (g gnuCall) convertVector(x *Expr, t *Type) *Expr {
	switch {
	case x.isBad() || t.Kind == Invalid:
		return g.bad(g.pos)
	case x.Type.Kind != Vector || t.Kind != Vector || t.Len != x.Type.Len || t.Elem.Kind == Half:
		return g.badf(g.pos, "__builtin_convertvector cannot convert '%s' to '%s'", x.Type, t)
	}
	return g.convert(x, t)
}

// shuffleVector checks __builtin_shufflevector(a, b, index...), and its form with a vector and a mask.
func (g gnuCall) shuffleVector() *Expr {
	arguments, ok := g.arguments(g.first)
	if !ok {
		return g.bad(g.pos)
	}
	if len(arguments) == 2 && isVectorValue(arguments[1]) && isVectorValue(arguments[0]) {
		mask := g.vector(signedOfSize(arguments[0].Type.Elem.size)+1, arguments[1].Type.Len)
		return g.callLibrary(g.pos, "shuffle", arguments[0], g.convert(arguments[1], mask))
	}
	var t *Type
	if len(arguments) > 2 && isVectorValue(arguments[0]) && identical(arguments[0].Type, arguments[1].Type) {
		t = g.trueVector(arguments[0].Type.Elem.Kind, int64(len(arguments)-2))
	}
	if t == nil {
		return g.badf(g.pos, "__builtin_shufflevector takes two vectors of one type, and 1 to 16 indexes")
	}
	length := uint64(arguments[0].Type.Len)
	s := saved{checker: g.checker}
	a, b := s.save(arguments[0]), s.save(arguments[1])
	parts := arguments[2:]
	for i, index := range parts {
		if index.Op != Const || !index.Type.IsInteger() || index.Bits+1 > 2*length {
			return g.badf(index.Pos, "index for __builtin_shufflevector must be a constant below %d, or -1", 2*length)
		}
		from, lane := a, index.Bits%length
		if index.Bits >= length {
			from = b
		}
		parts[i] = g.selectLanes(g.pos, from(), laneNumbers[lane:lane+1])
	}
	return s.before(g.compose(g.pos, t, parts))
}
