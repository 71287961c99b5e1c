package shell

import "math/rand/v2"

// treap is an immutable sorted map, so that routes can share most of it. Nil is the empty one.
type treap[V any] struct {
	name        string
	value       *V // nil once the name is removed
	rank        uint32
	left, right *treap[V]
}

func (t *treap[V]) get(name string) *V {
	for t != nil {
		switch {
		case name == t.name:
			return t.value
		case name < t.name:
			t = t.left
		default:
			t = t.right
		}
	}
	return nil
}

func (t *treap[V]) with(name string, value *V) *treap[V] {
	if t == nil {
		return &treap[V]{name: name, value: value, rank: rand.Uint32()}
	}
	top := *t
	switch {
	case name == t.name:
		top.value = value
	case name < t.name:
		top.left = t.left.with(name, value)
		if top.left.rank > top.rank {
			risen := top.left
			top.left, risen.right = risen.right, &top
			return risen
		}
	default:
		top.right = t.right.with(name, value)
		if top.right.rank > top.rank {
			risen := top.right
			top.right, risen.left = risen.left, &top
			return risen
		}
	}
	return &top
}

// each calls visit in order from the first name on, until it returns false.
func (t *treap[V]) each(first string, visit func(name string, value *V) bool) bool {
	switch {
	case t == nil:
		return true
	case t.name < first:
		return t.right.each(first, visit)
	}
	return t.left.each(first, visit) && (t.value == nil || visit(t.name, t.value)) && t.right.each(first, visit)
}

// eachDifference calls visit for the names whose values the trees do not share,
// until it returns false. What they do share costs nothing.
func (t *treap[V]) eachDifference(other *treap[V], visit func(name string, ours, theirs *V) bool) bool {
	switch t {
	case other:
		return true
	case nil:
		return other.each("", func(name string, theirs *V) bool { return visit(name, nil, theirs) })
	}
	before, theirs, after := other.split(t.name)
	return (t.value == theirs || visit(t.name, t.value, theirs)) && t.left.eachDifference(before, visit) && t.right.eachDifference(after, visit)
}

func (t *treap[V]) split(name string) (before *treap[V], value *V, after *treap[V]) {
	switch {
	case t == nil:
		return nil, nil, nil
	case name == t.name:
		return t.left, t.value, t.right
	case name < t.name:
		before, value, after = t.left.split(name)
		return before, value, t.withBranches(after, t.right)
	}
	before, value, after = t.right.split(name)
	return t.withBranches(t.left, before), value, after
}

func (t *treap[V]) withBranches(left, right *treap[V]) *treap[V] {
	if left == t.left && right == t.right {
		return t
	}
	return &treap[V]{t.name, t.value, t.rank, left, right}
}

func (t *treap[V]) equal(other *treap[V], same func(a, b V) bool) bool {
	return t.eachDifference(other, func(_ string, ours, theirs *V) bool { return ours != nil && theirs != nil && same(*ours, *theirs) })
}
