package straygen

import (
	"errors"
	"fmt"
	"slices"
)

// stray is an access that must not happen.
type stray struct {
	*access
	objectSize int64
	deed
}

// deed is what a stray tries to do, whichever line it is on.
type deed struct {
	object   *object
	offset   int64 // of the access's start
	workItem [3]int64
	writes   bool
}

// Report is what a device says of a stray.
type Report struct {
	Line         int
	Object       string // its name
	Offset, Size int64  // of the access and of the object, in bytes
	Writes       bool
	WorkItem     []uint64
}

// StrayLines returns those with a stray that cannot be left out as needless.
func (l *Launch) StrayLines() (lines []int) {
	for _, s := range l.strays {
		if !s.isOptional && !slices.Contains(lines, s.line.number) {
			lines = append(lines, s.line.number)
		}
	}
	slices.Sort(lines)
	return lines
}

// Judge returns an error that says what a device has got wrong. It takes, by argument, the bytes of each buffer after the launch.
// With onlyFirsts, as for checked mode, a work-item need report no stray after its first.
func (l *Launch) Judge(after [][]byte, reports []Report, onlyFirsts bool) error {
	problems := []error{l.findUnreported(reports, onlyFirsts)}
	for _, r := range reports {
		problems = append(problems, l.checkReport(r))
	}
	for i, arg := range l.Args {
		if arg.Kind != Buffer && arg.Kind != SubBuffer {
			continue
		}
		for at, want := range arg.after.bytes {
			if got := after[i][at]; got != want && (arg.after.cells == nil || !arg.after.cells[at].isUnspecified) {
				problems = append(problems, fmt.Errorf("wrong result: byte %d of %s is %#x, want %#x", at, arg.Name, got, want))
				break
			}
		}
	}
	return errors.Join(problems...)
}

// findUnreported wants a report for the line of each stray. Accesses to one address may be merged,
// so one for another line that does the same will do, or that moves a whole of which this is
// a part; and for a read, one that writes there.
func (l *Launch) findUnreported(reports []Report, onlyFirsts bool) error {
	isReported := func(s stray) bool {
		return slices.ContainsFunc(reports, func(r Report) bool { return r.Line == s.line.number && r.Writes == s.writes })
	}
	var reported map[deed]bool
	hasStrayed := map[[3]int64]bool{}
	for _, s := range l.strays {
		isExcused := onlyFirsts && hasStrayed[s.workItem]
		hasStrayed[s.workItem] = true
		if s.isOptional || isExcused || isReported(s) {
			continue
		}
		if reported == nil {
			reported = map[deed]bool{}
			for _, other := range l.strays {
				for part := other.deed; isReported(other) && part.offset-other.offset < other.bytes; part.offset++ {
					reported[part] = true
				}
			}
		}
		write := s.deed
		write.writes = true
		if !reported[s.deed] && !reported[write] {
			return fmt.Errorf("not reported: %+v", s.report(l.Dims))
		}
	}
	return nil
}

// checkReport wants all that a report says to be true of some one stray.
func (l *Launch) checkReport(r Report) error {
	var nearest *Report
	for _, s := range l.strays {
		if s.line.number != r.Line || s.writes != r.Writes {
			continue
		}
		want := s.report(l.Dims)
		isSameItem := slices.Equal(r.WorkItem, want.WorkItem)
		isSameObject := r.Size == want.Size && (r.Object == want.Object || r.Size == 0) // a null pointer may have lost its name
		isSamePlace := r.Offset == want.Offset || s.isDivisible && uint64(r.Offset-s.offset) < uint64(s.bytes)
		if int64(int32(want.Offset)) != want.Offset { // it may have been tested, and so reported, by the low 32 bits of its index
			isSamePlace = isSamePlace || uint32(r.Offset-s.offset) < uint32(s.bytes)
		}
		if isSameItem && isSameObject && isSamePlace {
			return nil
		}
		if nearest == nil || isSameItem && !slices.Equal(r.WorkItem, nearest.WorkItem) {
			nearest = &want
		}
	}
	if nearest == nil {
		return fmt.Errorf("false report: %+v", r)
	}
	return fmt.Errorf("wrong details: %+v, want such as %+v", r, *nearest)
}

func (s stray) report(dims int) Report {
	r := Report{Line: s.line.number, Object: s.object.name, Offset: s.offset + s.skip, Size: s.objectSize, Writes: s.writes}
	for _, id := range s.workItem[:dims] {
		r.WorkItem = append(r.WorkItem, uint64(id))
	}
	return r
}
