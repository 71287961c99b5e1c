package config

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// A reader turns one file's tree into a layer. It skips what it cannot use, with a warning.
type reader struct {
	layer
	sys   paths.System
	name  string   // the file, as people spell it
	roots []string // what relative paths start from; only a project's file has any
}

func (r *reader) where(n *node) string { return r.name + ":" + strconv.Itoa(n.line) }

func (r *reader) skip(n *node, why string) {
	r.warnings = append(r.warnings, r.where(n)+": skipped: "+why)
}

// require skips a value without repeating it, since it may be a secret in the wrong place.
func (r *reader) require(n *node, holds bool, what string) bool {
	if !holds {
		r.skip(n, n.key+" must be "+what)
	}
	return holds
}

// A field is a valid key of a table, with the function that reads its value.
type field struct {
	key  string
	read func(*node)
}

// readTable warns of a table's unknown keys, reads the others, and reports whether all were known.
func (r *reader) readTable(table *node, fields ...field) (allKnown bool) {
	if !r.require(table, table.kind == unstable.Table, "a table, with keys such as "+fields[0].key) {
		return false
	}
	valid := make([]string, len(fields))
	for i, f := range fields {
		valid[i] = f.key
	}
	allKnown = true
	for _, n := range table.items {
		if !slices.Contains(valid, n.key) {
			r.skip(n, fmt.Sprintf("unknown key %q (nearest valid key: %s)", n.key, nearest(n.key, valid)))
			allKnown = false
		}
	}
	for _, n := range table.items {
		if i := slices.Index(valid, n.key); i >= 0 {
			fields[i].read(n)
		}
	}
	return allKnown
}

// section is a field whose value is a table of further fields.
func (r *reader) section(key string, fields ...field) field {
	return field{key, func(n *node) { r.readTable(n, fields...) }}
}

// dictionary is a field whose value is a table with keys of the user's own choosing.
func (r *reader) dictionary(key string, read func(*node)) field {
	return field{key, func(table *node) {
		if r.require(table, table.kind == unstable.Table, "a table") {
			for _, n := range table.items {
				read(n)
			}
		}
	}}
}

// setting is a field whose value, if it can be read, becomes an assignment of the layer.
func setting[T any](r *reader, key string, read func(*node) (T, bool), set func(*Settings, T)) field {
	return field{key, func(n *node) {
		if value, ok := read(n); ok {
			r.assignments = append(r.assignments, assignment{n.path, func(s *Settings) { set(s, value) }})
		}
	}}
}

func nearest(word string, valid []string) string {
	word = strings.ToLower(word)
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

func (r *reader) str(n *node) (string, bool) {
	if !r.require(n, n.kind == unstable.String, "text in quotes") {
		return "", false
	}
	return n.text, true
}

func (r *reader) trimmed(n *node) (string, bool) {
	text, ok := r.str(n)
	return strings.TrimSpace(text), ok
}

func (r *reader) flag(n *node) (value, ok bool) {
	ok = r.require(n, n.kind == unstable.Bool, "true or false, without quotes")
	return ok && n.text == "true", ok
}

func (r *reader) duration(n *node) (time.Duration, bool) {
	text, ok := r.str(n)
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

// oneOf returns a function that reads one of the valid words.
func (r *reader) oneOf(valid ...string) func(*node) (string, bool) {
	return func(n *node) (string, bool) {
		text, ok := r.str(n)
		if ok && !slices.Contains(valid, text) {
			r.skip(n, fmt.Sprintf("%s cannot be %q: use one of %s", n.key, text, strings.Join(valid, ", ")))
			return "", false
		}
		return text, ok
	}
}

func (r *reader) action(n *node) (effect.Action, bool) {
	var action effect.Action
	text, ok := r.str(n)
	if !ok {
		return action, false
	}
	if err := action.UnmarshalText([]byte(text)); err != nil {
		r.skip(n, err.Error())
		return action, false
	}
	return action, true
}

func (r *reader) size(n *node) (int64, bool) {
	text, ok := r.str(n)
	if !ok {
		return 0, false
	}
	for i, unit := range [...]string{"KB", "MB", "GB"} {
		digits, found := strings.CutSuffix(strings.ToUpper(text), unit)
		if count, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 32); found && err == nil && count > 0 {
			return int64(count) << (10 * (i + 1)), true
		}
	}
	r.skip(n, fmt.Sprintf("%s: %q is not a size such as 500MB or 2GB", n.key, text))
	return 0, false
}

// address reads a URL. A bad one is kept out of the warning, since it may hold a secret.
func (r *reader) address(n *node) (string, bool) {
	text, ok := r.str(n)
	if ok && text != "" && !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
		r.skip(n, n.key+" must start with https:// or http://")
		return "", false
	}
	return text, ok
}

func (r *reader) server(n *node) (string, bool) {
	text, ok := r.address(n)
	address, err := url.Parse(text)
	plain := text == "" || err == nil && address.Hostname() != "" && address.User == nil && !strings.ContainsAny(text, "?#")
	return strings.TrimRight(text, "/"), ok && r.require(n, plain, "a plain address, with no password or query")
}

func (r *reader) variable(n *node) (string, bool) {
	name, ok := r.str(n)
	isName := strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
	return name, ok && r.require(n, isName, "the name of a variable, in capitals, and not the key itself")
}

// atLeast returns a function that reads a whole number.
func (r *reader) atLeast(least int) func(*node) (int, bool) {
	return func(n *node) (int, bool) {
		count, err := strconv.ParseInt(n.text, 0, 32)
		valid := n.kind == unstable.Integer && err == nil && int(count) >= least
		return int(count), r.require(n, valid, fmt.Sprint("a whole number, at least ", least))
	}
}

func (r *reader) timeout(n *node) (time.Duration, bool) {
	timeout, ok := r.duration(n)
	return timeout, ok && r.require(n, timeout <= maxTimeout, "at most 4m")
}

func (r *reader) probability(n *node) (float64, bool) {
	p, err := strconv.ParseFloat(n.text, 64)
	return p, r.require(n, n.kind != unstable.String && err == nil && math.Abs(p-0.5) <= 0.5, "a number from 0 to 1")
}

// thresholds reads one number for all three questions, or one for each.
func (r *reader) thresholds(n *node) (Thresholds, bool) {
	var each []float64
	for _, item := range n.list() {
		p, ok := r.probability(item)
		if !ok {
			return Thresholds{}, false
		}
		each = append(each, p)
	}
	if !r.require(n, len(each) == 1 || len(each) == 3, "one number, or three: reversible, contained, no hazard") {
		return Thresholds{}, false
	}
	return Thresholds{each[0], each[len(each)/2], each[len(each)-1]}, true
}
