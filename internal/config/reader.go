package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// A reader turns one file's tree into a layer, skipping what it cannot use.
type reader struct {
	layer
	sys      paths.System
	name     string   // the file, as people spell it
	roots    []string // what relative paths start from; none for the user's own file
	team     bool     // it is a team's policy
	warnings []string
}

func (r *reader) where(n *node) string { return r.name + ":" + strconv.Itoa(n.line) }

func (r *reader) skip(n *node, why string) {
	r.warnings = append(r.warnings, r.where(n)+": skipped: "+why)
}

// fields returns the entries of a table that have one of the valid keys.
func (r *reader) fields(n *node, valid ...string) []*node {
	if n.kind != unstable.Table {
		r.skip(n, fmt.Sprintf("%s must be a table, with keys such as %s", n.key, valid[0]))
		return nil
	}
	known := n.items
	for _, item := range n.items {
		if !slices.Contains(valid, item.key) {
			r.skip(item, fmt.Sprintf("unknown key %q (nearest valid key: %s)", item.key, nearest(item.key, valid)))
			known = slices.DeleteFunc(slices.Clone(known), func(other *node) bool { return other == item })
		}
	}
	return known
}

func nearest(word string, valid []string) string {
	word = strings.ToLower(word)
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

func (r *reader) text(n *node) (string, bool) {
	if n.kind != unstable.String {
		r.skip(n, n.key+" must be text in quotes")
		return "", false
	}
	return n.text, true
}

// set records a change, if its value could be read.
func (r *reader) set(key string, ok bool, apply func(*Settings)) {
	if ok {
		r.changes = append(r.changes, change{key, apply})
	}
}

// entries returns those of a table whose keys are the user's own names.
func (r *reader) entries(n *node) []*node {
	if n.kind != unstable.Table {
		r.skip(n, n.key+" must be a table")
		return nil
	}
	return n.items
}

func (r *reader) flag(n *node) (value, ok bool) {
	if n.kind != unstable.Bool {
		r.skip(n, n.key+" must be true or false, without quotes")
	}
	return n.text == "true", n.kind == unstable.Bool
}

func (r *reader) duration(n *node) (time.Duration, bool) {
	text, ok := r.text(n)
	span, err := ParseDuration(text)
	if ok && err != nil {
		r.skip(n, n.key+": "+err.Error())
	}
	return span, err == nil
}

const day = 24 * time.Hour

// ParseDuration reads a span of time above zero, such as 30s, 5m, 2h or 90d.
func ParseDuration(text string) (time.Duration, error) {
	span, err := time.ParseDuration(text)
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		span = time.Duration(days) * day
	}
	if err != nil || span <= 0 {
		return 0, fmt.Errorf("%q is not a span of time such as 30s, 5m, 2h or 90d", text)
	}
	return span, nil
}

func (r *reader) choice(n *node, valid ...string) (string, bool) {
	text, ok := r.text(n)
	if ok && !slices.Contains(valid, text) {
		r.skip(n, fmt.Sprintf("%s cannot be %q: use one of %s", n.key, text, strings.Join(valid, ", ")))
		return "", false
	}
	return text, ok
}

func (r *reader) action(n *node) (effect.Action, bool) {
	var action effect.Action
	text, ok := r.text(n)
	if !ok {
		return action, false
	}
	if err := action.UnmarshalText([]byte(text)); err != nil {
		r.skip(n, err.Error())
		return action, false
	}
	return action, true
}
