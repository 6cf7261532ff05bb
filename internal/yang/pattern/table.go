package pattern

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A pattern that passes either limit has no table, and is left to package regexp.
const (
	maxStates    = 4096
	maxTableWork = 5_000_000 // instructions looked at
)

// A table is a deterministic automaton for the ASCII texts of a pattern, made
// from the program that package regexp runs. It starts in state 0.
type table struct {
	class   [utf8.RuneSelf]uint8 // characters that no instruction tells apart share one
	classes int
	next    []uint16 // by state and class
	accepts []bool
}

type tableBuilder struct {
	*syntax.Prog
	work int
	seen []int // the work at the time that each instruction was last reached
}

// newTable returns nil if the table would be too large.
func newTable(re *regexp.Regexp) *table {
	parsed, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	prog, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(prog.Inst)*utf8.RuneSelf > maxTableWork {
		return nil
	}
	b, t := tableBuilder{Prog: prog, seen: make([]int, len(prog.Inst))}, &table{}
	samples := b.classify(t)
	// A state is the instructions that the text so far leads to. The first is never
	// entered again, since it alone is at the start of the text.
	states, numbers := [][]uint32{{uint32(prog.Start)}}, map[string]int{}
	for i, at := 0, syntax.EmptyBeginText; i < len(states); i, at = i+1, 0 {
		t.accepts = append(t.accepts, slices.ContainsFunc(b.reach(states[i], at|syntax.EmptyEndText), isMatch))
		waiting := b.reach(states[i], at)
		for _, c := range samples {
			state, name := b.take(waiting, c)
			if numbers[name] == 0 {
				numbers[name], states = len(states), append(states, state)
			}
			if len(states) > maxStates || b.work > maxTableWork {
				return nil
			}
			t.next = append(t.next, uint16(numbers[name]))
		}
	}
	return t
}

func isMatch(in *syntax.Inst) bool { return in.Op == syntax.InstMatch }

// classify fills in t's classes, and returns a character of each.
func (b *tableBuilder) classify(t *table) (samples []rune) {
	classes := map[string]int{}
	takers := make([]byte, len(b.Inst))
	for c := range rune(utf8.RuneSelf) {
		for i := range b.Inst {
			if takers[i] = 0; b.Inst[i].MatchRune(c) {
				takers[i] = 1
			}
		}
		class, known := classes[string(takers)]
		if !known {
			class, samples = len(samples), append(samples, c)
			classes[string(takers)] = class
		}
		t.class[c] = uint8(class)
	}
	t.classes = len(samples)
	return samples
}

// reach returns the instructions that take a character or match, and that follow
// from state without one. A translated pattern has no anchors but those of the whole text.
func (b *tableBuilder) reach(state []uint32, at syntax.EmptyOp) (reached []*syntax.Inst) {
	b.work++
	began := b.work
	for todo := slices.Clone(state); len(todo) > 0; b.work++ {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; b.seen[pc] >= began {
			continue
		}
		b.seen[pc] = b.work
		switch in := &b.Inst[pc]; in.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, in.Out, in.Arg)
		case syntax.InstNop, syntax.InstCapture:
			todo = append(todo, in.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(in.Arg)&^at == 0 {
				todo = append(todo, in.Out)
			}
		default:
			reached = append(reached, in)
		}
	}
	return reached
}

// take returns the state that c leads to, and a name that no other state has.
func (b *tableBuilder) take(waiting []*syntax.Inst, c rune) (state []uint32, name string) {
	b.work += len(waiting)
	for _, in := range waiting {
		if in.MatchRune(c) {
			state = append(state, in.Out)
		}
	}
	slices.Sort(state)
	state = slices.Compact(state)
	var packed []byte
	for _, pc := range state {
		packed = binary.AppendUvarint(packed, uint64(pc))
	}
	return state, string(packed)
}
