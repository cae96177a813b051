package kernelgen

import (
	"fmt"
	"strings"
)

const (
	localBarrier = "barrier(CLK_LOCAL_MEM_FENCE);"
	fullBarrier  = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
)

// collective writes a statement that holds barriers.
func (g *generator) collective(s *scope) *node {
	switch kind := g.IntN(9); {
	case !g.hasBarriers || s.divergence > 0:
		return nil
	case kind == 0 || s.shared:
		return text(localBarrier)
	case kind == 2 && g.dialect >= Extended && !g.returnsEarly:
		return g.groupFunction(*s)
	case kind == 3:
		// Back ends visit only the work-items that have something to do.
		id := pick(g.random, "lid", "get_local_id(0)", "(uint)get_local_id(1)")
		bound := pick(g.random, text("0"), text("9"), g.leaf(s.uniformIf(true), intType), text("$ % size", g.index(s.uniformIf(true))),
			text("(int)get_local_id(0)"), text("get_local_id(1)"), text("get_local_id(2)"))
		return text(localBarrier+"\nif ("+id+pick(g.random, " == ", " <= ", " < ")+"$) own[gid] ^= $;\n"+localBarrier, bound, g.expr(*s, uintType, 1))
	case kind == 4 && s.rounds*relayRounds <= maxRounds:
		return g.relay(*s)
	case kind == 1 && len(g.tiles) > 0:
		return g.treeSum(pick(g.random, g.tiles...))
	}
	phase := s.under(true)
	phase.shared, phase.exits = true, nil
	for _, o := range s.objects {
		if o.shareable && o.retarget == nil {
			phase = phase.with(o) // again, to favour it
		}
	}
	return text(fullBarrier+"\n{\n$}\n"+fullBarrier, g.body(phase))
}

const relayRounds = 4

// relay is a loop with barriers and two ways back, each of which hands the next trip a different value.
func (g *generator) relay(s scope) *node {
	form := `{
uint x = $, a, b, trip = 0;
@:
own[gid] = x;
!
a = own[gid] * 3 + $;
b = (own[gid] ^ 85) + $;
!
if (++trip < # && $) {
x = a;
goto @;
}
h += a;
if (trip < #) {
x = b;
goto @;
}
h += 2 * b;
}`
	form = strings.NewReplacer("@", g.name("again"), "!", localBarrier, "#", fmt.Sprint(relayRounds)).Replace(form)
	s.rounds *= relayRounds
	trip := &object{t: &ctype{number: uintType}, place: named("trip"), uniform: true, readOnly: true}
	return text(form, g.expr(s, uintType, 1), g.expr(s, uintType, 1), g.expr(s, uintType, 1), g.condition(s.with(trip, trip, trip).uniformIf(true), 0))
}

func (g *generator) groupFunction(s scope) *node {
	t := pick(g.random, intType, uintType, scalarNamed("ulong"))
	operation := pick(g.random, "min", "max")
	if !t.signed && g.percent(60) {
		operation = "add"
	}
	form := pick(g.random,
		"h += work_group_reduce_#($);",
		"h += work_group_scan_inclusive_#($);",
		"h += work_group_scan_exclusive_#($);",
		"h += $;\nsub_group_barrier(CLK_LOCAL_MEM_FENCE);",
		"h += work_group_any($ % 64 == 5);",
		"h += work_group_reduce_max(sub_group_reduce_max($));",
		"{\n@ x = $;\nh += sub_group_scan_inclusive_add((uint)x) - sub_group_scan_exclusive_add((uint)x);\n}",
		"{\n@ x = sub_group_shuffle_xor($, 1);\nif ((get_local_linear_id() ^ 1) < size) h += x;\n}")
	return text(strings.NewReplacer("#", operation, "@", t.String()).Replace(form), g.expr(s, t, 1))
}

// treeSum adds up a tile's first elements, as a reduction or a scan does.
func (g *generator) treeSum(tile buffer) *node {
	form := `for (int step = 128; step > 0; step >>= 1) {
!
if (lid < step && lid + step < size) @[lid] += @[lid + step];
}
!`
	if g.percent(50) {
		form = `!
for (int step = 1; step < size; step *= 2) {
` + tile.t.String() + ` left = 0;
if (lid >= step) left = @[lid - step];
!
@[lid] += left;
!
}`
	}
	return text(strings.NewReplacer("@", tile.name, "!", localBarrier).Replace(form))
}
