package deviation

import "slices"

// searchLimit bounds the searches among parts that need each other.
const searchLimit = 16

// sift returns as many of the parts as try accepts together, preferring the
// earlier ones, and why each of the others fails. All are tried together first,
// so parts that need each other pass. Then halves are tried, so a few bad parts
// among many cost few tries.
func sift[T comparable](parts []T, try func([]T) *Problem) (good []T, bad map[T]*Problem) {
	bad = map[T]*Problem{}
	var add func(some []T) (failed []T)
	add = func(some []T) []T {
		with := slices.Concat(good, some)
		switch problem := try(with); {
		case problem == nil:
			good = with
			return nil
		case len(some) == 1:
			bad[some[0]] = problem
			return some
		}
		left := add(some[:len(some)/2])
		return slices.Concat(left, add(some[len(some)/2:]))
	}
	// Halving could part two that need each other, and let a later rival of theirs in.
	for n := len(parts); len(parts) > 2 && len(parts) <= searchLimit && n > 1 && good == nil; n-- {
		if try(parts[:n:n]) == nil {
			good = parts[:n:n]
		}
	}
	addAll := func(rest []T) {
		for len(rest) > 0 {
			before := len(good)
			if rest = add(rest); len(good) > before {
				continue
			}
			i := culprit(good, rest, try)
			if i < 0 {
				break
			}
			good, rest = slices.Concat(good, rest[:i], rest[i+1:]), rest[i:i+1]
		}
	}
	addAll(parts[len(good):])
	if better := promoted(good, parts, try); better != nil {
		good = better
		addAll(slices.DeleteFunc(slices.Clone(parts), func(p T) bool { return slices.Contains(good, p) }))
	}
	for _, p := range good {
		delete(bad, p)
	}
	return good, bad
}

// gallop offers the parts to take, in their order. The longer none has been turned
// down, the more it offers at once; a part is passed over only if it is turned down alone.
func gallop[T any](parts []T, take func([]T) bool) {
	for streak := 0; len(parts) > 0; {
		size := min(max(1, streak/2), len(parts))
		switch {
		case take(parts[:size:size]):
			parts, streak = parts[size:], streak+size
		case size == 1:
			parts, streak = parts[1:], 0
		default:
			streak = 0
		}
	}
}

// promoted looks for a part that failed for want of a later one, which came
// only after a rival had got in. It returns the two with the good parts before them, or nil.
func promoted[T comparable](good, parts []T, try func([]T) *Problem) []T {
	if len(parts) > searchLimit {
		return nil
	}
	var earlier []T
	for i, p := range parts {
		if slices.Contains(good, p) {
			earlier = append(earlier, p)
			continue
		}
		if len(good)-len(earlier) < 2 {
			break
		}
		for _, later := range parts[i+1:] {
			if with := slices.Concat(earlier, []T{p, later}); slices.Contains(good, later) && try(with) == nil {
				return with
			}
		}
	}
	return nil
}

// culprit returns the one part without which the others pass, or -1.
func culprit[T any](good, parts []T, try func([]T) *Problem) int {
	if len(parts) < 3 || len(parts) > searchLimit {
		return -1
	}
	for i := range slices.Backward(parts) {
		if try(slices.Concat(good, parts[:i], parts[i+1:])) == nil {
			return i
		}
	}
	return -1
}
