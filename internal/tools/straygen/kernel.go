package straygen

import (
	"fmt"
	"slices"
	"strings"
)

// theme is what kind of kernel to make.
type theme struct {
	hasGroups, hasBarriers, hasLoop bool
}

type generator struct {
	random
	theme
	scope
	dims          int
	names, budget int
	hasAccesses   bool // so far
	phase         int  // how many barriers have been written

	lines, functions []*line
	next             *line // the one that will be written next

	slots, pointerSlots int
	hash                variable // h, which takes in all that is read
	inputs              []input
	parameters          []parameter
	objects             []*object
	anchors             []*anchor
	result              *object
	stages              []stage
}

// line is one of the source. Its number is known only when all are written.
type line struct {
	text   string
	number int
}

func (g *generator) write(format string, args ...any) {
	g.next.text = fmt.Sprintf(format, args...)
	g.lines, g.next = append(g.lines, g.next), &line{}
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// stage runs a part of the kernel for a whole work-group, and the barrier after it.
type stage func(*group)

func (g *generator) kernel() {
	g.next, g.dims, g.budget = &line{}, pick(g.random, 1, 1, 1, 2, 2, 3), pick(g.random, 2, 4, 6)
	g.hash = g.newVariable("h", uintType)
	g.result = g.addObject(object{name: "result", home: inBuffer, use: written, element: element{integer: uintType, count: 1}})
	_, id := g.declare(pick(g.random, intType, intType, uintType, g.anyType()), g.id(), false)
	body := sequence(id, g.statements(g.IntN(3)))
	if g.hasLoop {
		body = sequence(body, g.loop())
	} else {
		body = sequence(body, g.branch())
	}
	body = sequence(body, g.statements(g.IntN(3)), g.accesses())
	if g.hasBarriers {
		g.stages = append(g.stages, g.barrier(body))
		if g.percent(30) {
			g.stages = append(g.stages, g.rounds())
		}
		g.stages = append(g.stages, g.barrier(g.block(1)))
		body = sequence()
	}
	body = sequence(body, g.sumVariables(), g.storeResult())
	g.stages = append(g.stages, func(group *group) { group.each(body) })
}

const barrierText = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"

func (g *generator) barrier(before stmt) stage {
	g.write(barrierText)
	g.phase++
	return func(group *group) { group.each(before) }
}

// rounds makes a loop with a barrier in it, like that of a reduction.
func (g *generator) rounds() stage {
	v, start := g.declare(g.anyType(), pick(g.random, g.query("local_size"), g.uniform()), false)
	test, step := compare(v.expr, ">", literal(0)), pick(g.random, v.change(">>", literal(1)), v.change("-", literal(3)))
	g.write("for (; %s; %s) {", test.text, step.text)
	body := g.barrier(sequence(g.branch(), step.run))
	g.write("}")
	return func(group *group) {
		group.each(start)
		for first := group.items[0]; test.eval(first) != 0; body(group) {
			for _, it := range group.items {
				it.countTrip()
			}
		}
	}
}

func (g *generator) storeResult() stmt {
	g.write("result[get_global_linear_id()] = h;")
	return func(it *item) flow {
		if !it.isFitting {
			it.memories[g.result.number].write(it, it.number*uintType.size(), uintType, g.hash.eval(it))
		}
		return goesOn
	}
}

// source numbers the lines, and returns them all. The objects must have their sizes.
func (g *generator) source() string {
	body := g.lines
	g.lines = nil
	g.writeProgramScope()
	g.lines = append(g.lines, g.functions...)
	var parameters []string
	for _, p := range g.parameters {
		parameters = append(parameters, p.declaration)
	}
	g.write("kernel void %s(%s) {", KernelName, strings.Join(parameters, ", "))
	g.write("uint h = 0;")
	g.writeVariables()
	g.lines = slices.Concat(g.lines, body, []*line{{text: "}"}})

	var out strings.Builder
	depth := 0
	for i, l := range g.lines {
		l.number = i + 1
		depth -= int(truth(strings.HasPrefix(l.text, "}")))
		out.WriteString(strings.Repeat("  ", depth) + l.text + "\n")
		depth += int(truth(strings.HasSuffix(l.text, "{")))
	}
	return out.String()
}
