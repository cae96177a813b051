package machine

import (
	"regexp"
	"strings"
	"testing"
)

// saboteur plays a faulty allocator. It prints what the real one emits, lets
// a test change that line of text, and emits to the checker what the result says.
type saboteur struct {
	*listing
	parser parser
	check  *checker
	edit   func(index int, line string) string
}

func (s *saboteur) Emit(in *Inst)              { s.relay(func() { s.listing.Emit(in) }) }
func (s *saboteur) SetSection(section Section) { s.relay(func() { s.listing.SetSection(section) }) }
func (s *saboteur) Move(to, from Reg)          { s.relay(func() { s.listing.Move(to, from) }) }
func (s *saboteur) Load(to Reg, from Mem)      { s.relay(func() { s.listing.Load(to, from) }) }
func (s *saboteur) Store(to Mem, from Reg)     { s.relay(func() { s.listing.Store(to, from) }) }

func (s *saboteur) relay(list func()) {
	index := len(s.lines)
	list()
	if index == len(s.lines) {
		return
	}
	for line := range strings.Lines(s.edit(index, strings.TrimSpace(s.lines[index]))) {
		switch in := s.parser.inst(line); s.opName(in.Op) {
		case "section":
			s.check.SetSection(Section(in.Imm))
		case "move":
			s.check.Move(in.Dst, in.Src[0])
		case "reload":
			s.check.Load(in.Dst, in.Mem)
		case "spill":
			s.check.Store(in.Mem, in.Src[0])
		default:
			s.check.Emit(&in)
		}
	}
}

func verdict(allocate func()) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case wrongAllocation:
			err = problem
		default:
			panic(problem)
		}
	}()
	allocate()
	return nil
}

// sabotage returns what the checker says of an example's allocation, once edited.
func (e example) sabotage(edit func(index int, line string) string) error {
	return verdict(func() {
		f := e.parse(e.input)
		c := newChecker(f, e.registers, e.toy)
		s := &saboteur{&listing{Emitter: c, printer: printer{f, e.toy}}, parser{e.toy, NewFunc(0)}, c, edit}
		c.finish(allocate(f, e.registers, s).FrameSize)
	})
}

func TestTheCheckerNamesEachKindOfFault(t *testing.T) {
	for _, fault := range []struct {
		name, example string
		edits         []string // pairs of a text and what replaces it, in every line
		want          string
	}{
		{"a wrong operand", "straight", []string{"sub tied=r3 r2", "sub tied=r3 r1"}, "%1 being in r1"},
		{"a wrong index", "straight", []string{"r2*4", "r1*4"}, "%1 is needed there too, at instruction 4"},
		{"a wrong mask", "temporary", []string{"mask=v2", "mask=v1"}, "is needed there too"},
		{"a result over a live value", "straight", []string{"r2 = load", "r1 = load"}, "%0 being in r1, but that is overwritten at instruction 1"},
		{"a tied operand that is not copied", "straight", []string{"r3 = move r1", ""}, "%0 being in r3, but on some path nothing"},
		{"a tied operand that is not the result", "straight", []string{"tied=r3 r1", "tied=r2 r1"}, "comes in its place"},
		{"another displacement", "straight", []string{"*4+16", "*4+24"}, "comes in its place"},
		{"a fixed register replaced", "straight", []string{"[arg+8]", "[r1+8]"}, "comes in its place"},
		{"a reserved register used", "straight", []string{"r3", "r4"}, "r4 is not a usable register"},
		{"a register of another class", "straight", []string{"r2", "v2"}, "v2 is not a usable register"},
		{"memory where it is not allowed", "spill", []string{"store r2 [arg+0]", "store [sp+0]"}, "not a usable register"},
		{"a lost spill", "spill", []string{"spill r1 [sp+0]", ""}, "%0 being in [sp+0], but on some path nothing"},
		{"a lost reload", "spill", []string{"r1 = reload [sp+0]", ""}, "%0 is needed there too, at instruction 4"},
		{"a slot overwritten", "spill", []string{"r2 = load [arg+24]", "spill r2 [sp+0]\nr2 = load [arg+24]"}, "%0 is needed there too, at instruction 8"},
		{"a reload from a wrong slot", "call", []string{"r1 = reload [sp+0]", "r1 = reload [sp+8]"}, "%0 being in [sp+8]"},
		{"a slot outside the frame", "spill", []string{"[sp+0]", "[sp+8]"}, "outside the frame"},
		{"slots that overlap", "call", []string{"[sp+0]", "[sp+40]"}, "overlaps another"},
		{"a slot that is not aligned", "call", []string{"[sp+0]", "[sp+4]"}, "not aligned"},
		{"one slot for two classes", "call", []string{"[sp+32]", "[sp+0]"}, "not a slot of the right class"},
		{"another constant loaded", "constants", []string{"reload [pool+0]", "reload [pool+8]"}, "%0 being in r1, but that is overwritten"},
		{"another constant read", "constants", []string{"[pool+8]", "[pool+0]"}, "not a slot"},
		{"a value kept over a call", "call", []string{"r1 = reload [sp+0]", ""}, "does not survive the call"},
		{"moves in the wrong order", "if", []string{"spill r1 [sp+0]", "", "r2 = reload [sp+0]", "r2 = move r1"}, "is needed there too"},
		{"a value lost on the second trip", "loop", []string{"branch L0 #5", "r1 = move r2\nbranch L0 #5"}, "%1 being in r2"},
		{"a parameter that is not updated", "loop-carried", []string{"spill r1 [sp+0]", ""}, "is needed there too"},
		{"a detour's move in line", "detour", []string{"r1 = move r2", "", "branch L1 #5", "r1 = move r2\nbranch L1 #5"}, "%0 being in r1, but %1 is needed there too"},
		{"a detour that control falls into", "detour", []string{"section #2", ""}, "spoils its detour"},
		{"a detour on another condition", "detour", []string{"L1 #5", "L1 #4"}, "comes in its place"},
		{"code left in the detour's section", "detour", []string{"store r1 [r2+0]", "section #2\nstore r1 [r2+0]"}, "where control does not go"},
		{"a jump to another label", "if", []string{"jump L1", "jump L0"}, "comes in its place"},
		{"a temporary that is an operand", "temporary", []string{"temp=v3", "temp=v2"}, "%1 being in v2, but that is overwritten"},
		{"a temporary that is the result", "temporary", []string{"temp=v3", "temp=v4"}, "in its temporary register"},
		{"an early result that is an operand", "temporary", []string{"v4", "v1"}, "%0 being in v1, but that is overwritten"},
		{"an instruction left out", "straight", []string{"return", ""}, "ends too soon"},
		{"an instruction too many", "straight", []string{"return", "return\nreturn"}, "left over"},
	} {
		replacer := strings.NewReplacer(fault.edits...)
		err := readExample(t, fault.example).sabotage(func(_ int, line string) string { return replacer.Replace(line) })
		if err == nil || !strings.Contains(err.Error(), fault.want) {
			t.Errorf("%s: got %v, want an error with %q", fault.name, err, fault.want)
		}
	}
}

// The examples have no needless line and no choice of register, so every such change makes them wrong.
func TestTheCheckerRejectsEveryLostLineAndChangedRegister(t *testing.T) {
	register := regexp.MustCompile(`\b[rv]\d\b`)
	eachExample(t, func(t *testing.T, e example) {
		if err := e.sabotage(func(_ int, line string) string { return line }); err != nil {
			t.Fatal("with no change: ", err)
		}
		for index, line := range strings.Split(strings.TrimSpace(e.want), "\n") {
			var changes []string
			if line != "section #1" { // cold code would still be right among the hot
				changes = append(changes, "")
			}
			for _, at := range register.FindAllStringIndex(line, -1) {
				other := map[bool]string{false: "1", true: "2"}[line[at[1]-1] == '1']
				changes = append(changes, line[:at[1]-1]+other+line[at[1]:])
			}
			for _, change := range changes {
				err := e.sabotage(func(i int, line string) string { return map[bool]string{false: line, true: change}[i == index] })
				if err == nil {
					t.Errorf("%q is accepted in place of line %d, %q", change, index+1, line)
				}
			}
		}
	})
}

// forgetful is a target that loses an operand when it arranges them.
type forgetful struct{ *toy }

func (forgetful) Arrange(in *Inst, _ *Allocator) int {
	if in.Tied != None {
		in.Tied = in.Src[0]
	}
	return -1
}

func TestAllocateChecksItselfInTests(t *testing.T) {
	e := readExample(t, "straight")
	for want, allocate := range map[string]func(){
		"with other operands": func() { Allocate(e.parse(e.input), e.registers, forgetful{e.toy}) },
		"the allocator's":     func() { Allocate(e.parse("r1 = load [arg+0]\nreturn"), e.registers, e.toy) },
	} {
		if err := verdict(allocate); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
