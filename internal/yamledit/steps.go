package yamledit

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// To parse the text again after each operation would cost the file's size for each. So the patch is
// first played on the parsed nodes, which gives each map and list its own steps. Those of different
// ones are then made side by side, in rounds, as is a run of steps of one kind.

// A step is an operation on one map or list.
type step struct {
	op       string
	at, from int // places, once the steps before it are made
	name     string
	value    *value
}

// play makes an operation on the nodes, and notes its step. The nodes then no longer describe the text.
func (d *document) play(op Op) error {
	n, name, err := d.holder(op.Path)
	if err != nil {
		return err
	}
	s := step{op: op.Op, at: indexOf(n, name), name: name}
	if s.value, err = parseValue(op.Value); err != nil {
		return err
	}
	switch fresh := s.value.node(n.Line); {
	case s.op == "add" && n.Kind == yaml.MappingNode && s.at < 0:
		s.at, n.Content = count(n), append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name, Line: n.Line}, fresh)
	case s.op == "add" && n.Kind == yaml.SequenceNode && s.at >= 0 && s.at <= count(n):
		n.Content = slices.Insert(n.Content, s.at, fresh)
	case s.at < 0 || s.at >= count(n):
		return d.absent(n, name)
	case s.op == "move":
		source, name, err := d.holder(op.From)
		if err != nil {
			return err
		}
		if s.from = indexOf(source, name); source != n || n.Kind != yaml.SequenceNode || s.from < s.at || s.from >= count(n) {
			return fmt.Errorf("cannot move %s to %s", op.From, op.Path)
		}
		moveUp(n.Content, s.from, s.at)
	case s.op == "replace" || s.op == "remove":
		if err := d.unshared(child(n, s.at), true); err != nil {
			return err
		}
		width := len(n.Content) / count(n)
		if end := (s.at + 1) * width; s.op == "replace" {
			n.Content[end-1] = fresh
		} else {
			n.Content = slices.Delete(n.Content, end-width, end)
		}
	default:
		return fmt.Errorf("cannot %s %s", op.Op, op.Path)
	}
	d.steps[n] = append(d.steps[n], s)
	return nil
}

// node returns the shape of v, as if it stood on a line.
func (v *value) node(line int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
	switch v.kind {
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	}
	for i, c := range v.children {
		if v.kind == '{' {
			n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: v.names[i], Line: line})
		}
		n.Content = append(n.Content, c.node(line))
	}
	return n
}

func moveUp[T any](list []T, from, to int) {
	moved := list[from]
	copy(list[to+1:], list[to:from])
	list[to] = moved
}

// advance edits the outermost maps and lists that still have steps. played is a node as the patch leaves
// it, and n is its place in the text. It returns false if the text has not come out as the steps meant it to.
func (d *document) advance(played, n *yaml.Node) bool {
	if played.Kind != n.Kind {
		return false
	}
	if steps := d.steps[played]; len(steps) > 0 {
		if count(n) != lengthBefore(count(played), steps) {
			return false
		}
		d.steps[played] = d.begin(n, steps)
		return true
	}
	return slices.EqualFunc(played.Content, n.Content, d.advance)
}

func lengthBefore(length int, steps []step) int {
	for _, s := range steps {
		switch s.op {
		case "add":
			length--
		case "remove":
			length++
		}
	}
	return length
}

// begin makes the first of the steps, with as many more as need no new parse. It returns those that are left.
func (d *document) begin(n *yaml.Node, steps []step) []step {
	first, run := steps[0], steps
	if i := slices.IndexFunc(steps, func(s step) bool { return s.op != first.op }); i >= 0 {
		run = steps[:i]
	}
	switch first.op {
	case "replace":
		return steps[d.replaceSome(n, run):]
	case "add":
		return steps[d.addSome(n, run):]
	case "remove":
		return slices.Concat(d.removeSome(n, run), steps[len(run):])
	default:
		order := places(n)
		for _, s := range run {
			moveUp(order, s.from, s.at)
		}
		d.arrange(n, order)
		return steps[len(run):]
	}
}

func places(n *yaml.Node) []int {
	all := make([]int, count(n))
	for i := range all {
		all[i] = i
	}
	return all
}

// replaceSome makes the steps up to the second for one place, and returns their number.
func (d *document) replaceSome(n *yaml.Node, run []step) int {
	done := map[int]bool{}
	for _, s := range run {
		if done[s.at] {
			break
		}
		done[s.at] = true
		d.replace(n, s.at, s.value)
	}
	return len(done)
}

// addSome makes the steps that put items in a row after one that is there, or else the first, and returns their number.
func (d *document) addSome(n *yaml.Node, run []step) int {
	first := run[0]
	values := []*value{first.value}
	for _, s := range run[1:] {
		if n.Kind != yaml.SequenceNode || first.at == 0 || s.at != first.at+len(values) {
			break
		}
		values = append(values, s.value)
	}
	d.add(n, first.at, first.name, values)
	return len(values)
}

// removeSome returns the steps for what it has not removed. The first and the last
// element share text with their neighbours, so each of those takes a round of its own.
func (d *document) removeSome(n *yaml.Node, run []step) (left []step) {
	kept, last, inner := places(n), count(n)-1, 0
	for _, s := range run {
		if i := kept[s.at]; i > 0 && i < last {
			d.remove(n, i)
			inner++
		}
		kept = slices.Delete(kept, s.at, s.at+1)
	}
	if inner == 0 {
		d.remove(n, run[0].at)
		return run[1:]
	}
	if !slices.Contains(kept, last) {
		left = append(left, step{op: "remove", at: last - inner})
	}
	if !slices.Contains(kept, 0) {
		left = append(left, step{op: "remove"})
	}
	return left
}
