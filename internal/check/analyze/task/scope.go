package task

import (
	"slices"
	"strings"
)

// scope holds a runner's variables. Each is worked out when it is first used,
// so the order of definitions does not matter. One that refers to itself gets
// the value of an outer scope.
type scope struct {
	outer    *scope
	names    []string
	values   map[string]func() string
	pending  []string
	exported []string
}

func (s *scope) inner() *scope { return &scope{outer: s, values: map[string]func() string{}} }

func (s *scope) define(name string, value func() string) {
	s.names, s.values[name] = append(s.names, name), value
}

func (s *scope) set(name, value string) { s.define(name, func() string { return value }) }

func (s *scope) lookup(name string) (string, bool) {
	for ; s != nil; s = s.outer {
		if work := s.values[name]; work != nil && !slices.Contains(s.pending, name) {
			s.pending = append(s.pending, name)
			value := work()
			s.pending = s.pending[:len(s.pending)-1]
			s.values[name] = func() string { return value }
			return value, true
		}
	}
	return "", false
}

// evaluate works out every variable of the scope, as runners do whatever the task.
func (s *scope) evaluate() {
	for _, name := range s.names {
		s.lookup(name)
	}
}

// exports returns the export lines of the scope and those around it.
func (s *scope) exports() string {
	if s == nil {
		return ""
	}
	lines := []string{s.outer.exports()}
	for _, name := range s.exported {
		value, _ := s.lookup(name)
		lines = append(lines, export(name, value))
	}
	return strings.Join(lines, "")
}
