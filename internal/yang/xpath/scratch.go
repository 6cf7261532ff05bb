package xpath

// A scratch hands out the memory that one evaluation needs, and takes it all back
// for the next. Validating a device runs millions, each over a few nodes.
type scratch[T any] struct{ block []T }

// Blocks start small, since the check of a small change evaluates little.
const (
	firstBlock   = 8
	largestBlock = 32
)

// one returns a slice of just v, which grows away from its neighbours.
func (s *scratch[T]) one(v T) []T {
	if len(s.block) == cap(s.block) {
		s.block = make([]T, 0, min(max(2*cap(s.block), firstBlock), largestBlock))
	}
	s.block = append(s.block, v)
	end := len(s.block)
	return s.block[end-1 : end : end]
}

func (s *scratch[T]) reset() { s.block = s.block[:0] }

// node returns n at an address that is good until the evaluation ends.
func (e *Evaluator) node(n Node) *Node { return &e.places.one(n)[0] }

// add is append.
func (e *Evaluator) add(nodes []*Node, n *Node) []*Node {
	if nodes == nil {
		return e.sets.one(n)
	}
	return append(nodes, n)
}
