package tree

import "slices"

// OverlayAll returns what comes of laying each part on those before it, as by Overlay.
// The parts must agree on the case of each choice. The cost follows their sizes.
func OverlayAll(parts []Node) (sum Node) {
	few := len(parts) <= fewMoves
	for _, part := range parts {
		sum = merge(sum, part, few)
	}
	if few {
		return sum
	}
	return overlayOrders(sum, parts)
}

// overlayOrders gives each list in sum, which is the Merge of the parts, the order that Overlay would have.
func overlayOrders(sum Node, parts []Node) Node {
	if len(parts) < 2 || !slices.ContainsFunc(parts, Node.HasOrder) {
		return sum
	}
	below := make(map[Node][]Node, sum.Len())
	for _, part := range parts {
		for c := range part.All() {
			if own := sum.Peer(c); !c.IsValue() {
				below[own] = append(below[own], c)
			}
		}
	}
	if sum = sum.Map(func(c Node) Node { return overlayOrders(c, below[c]) }); !sum.Ordered() {
		return sum
	}
	// The entries of the parts still to come wait at the end, where they are in nobody's way.
	lineup, laid := sum.Lineup(), Node{}
	for _, part := range parts {
		if part.Len() > 1 && laid.Exists() && len(common(part, laid)) > 0 {
			lineup.Place(laid, part)
			lineup.Arrange(part)
		}
		laid = Merge(laid, part.Map(Node.Shell))
	}
	return lineup.List()
}

// HasOrder reports whether n is or holds a user-ordered list of two entries or more.
func (n Node) HasOrder() bool {
	if n.Ordered() && n.Len() > 1 {
		return true
	}
	for c := range n.All() {
		if c.HasOrder() {
			return true
		}
	}
	return false
}
