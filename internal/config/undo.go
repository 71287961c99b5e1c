package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Undo bounds the undo points of all workspaces together.
type Undo struct {
	MaxSize int64 // in bytes
	MaxAge  time.Duration
}

func (r *reader) readUndo(table *node) {
	for _, n := range r.fields(table, "max_size", "max_age") {
		if n.key == "max_age" {
			age, ok := r.duration(n)
			r.set("undo.max_age", ok, func(s *Settings) { s.Undo.MaxAge = age })
			continue
		}
		size, ok := r.size(n)
		r.set("undo.max_size", ok, func(s *Settings) { s.Undo.MaxSize = size })
	}
}

func (r *reader) size(n *node) (int64, bool) {
	text, ok := r.text(n)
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
