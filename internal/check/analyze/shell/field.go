package shell

import (
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/stile/stile/internal/effect"
)

// field is a word that has been split off and not yet matched against files.
type field struct {
	value   effect.Value
	pattern string
	grouped bool // has an extended pattern, such as @(a|b)
}

func newField(pieces []piece) field {
	var f field
	var values, patterns appender
	var glob effect.Value
	for _, p := range pieces {
		f.value = values.append(f.value, p.Value)
		f.grouped = f.grouped || !p.quoted && strings.Contains(p.Text, "(")
		if p.quoted {
			p.Text = strings.ReplaceAll(pattern.QuoteMeta(p.Text, 0), "(", `\(`)
		}
		glob = patterns.append(glob, p.Value)
	}
	f.pattern = glob.Text
	return f
}

func (f *field) isPattern() bool { return f.grouped || pattern.HasMeta(f.pattern, 0) }

// split joins pieces into words, and splits them where IFS says.
func (ev *evaluation) split(pieces []piece) []field {
	var all []field
	current := make([]piece, 0, 4)
	exists := false // even if it is empty
	finish := func() {
		if exists {
			all = append(all, newField(current))
		}
		current, exists = current[:0], false
	}
	for _, p := range pieces {
		if p.breaks {
			finish()
		}
		if !p.expanded {
			current, exists = append(current, p), exists || p.quoted || p.Text != ""
			continue
		}
		ifs := ev.separators()
		if !ifs.Known() || !isASCII(ifs.Text) || !p.Known() && strings.Trim(ifs.Text, blanks) != "" {
			p.Value, ifs = OpaqueOutput(p.Value), effect.Value{}
		}
		ended := false // blanks have just ended a word, so a separator starts no empty one
		for rest := p.Text; rest != "" && ev.budget.Spend(CostItem+len(ifs.Text)); {
			end := strings.IndexAny(rest, ifs.Text)
			if end < 0 {
				end = len(rest)
			}
			part := p.With(rest[:end])
			part.Splits, part.Pattern = !part.Known(), p.Pattern
			current, exists = append(current, piece{Value: part}), exists || part.Text != ""
			if end < len(rest) {
				blank := strings.Contains(blanks, rest[end:end+1])
				exists = exists || !blank && !ended
				ended = blank && (ended || exists)
				finish()
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
	finish()
	return all
}

const blanks = " \t\n"

func (ev *evaluation) separators() effect.Value {
	if ifs := ev.variable("IFS"); !ifs.unset {
		return ifs.scalar()
	}
	return effect.Literal(blanks)
}

// glob replaces a pattern by the names that it matches.
func (ev *evaluation) glob(f field) []effect.Value {
	f.value = ev.bounded(f.value)
	if ev.options.noGlob || !f.isPattern() {
		return []effect.Value{f.value}
	}
	ev.guessed = true
	if !f.value.Known() {
		f.value.Splits = true
		return []effect.Value{f.value}
	}
	options := ev.options.GlobOptions
	options.Hidden = options.Hidden || ev.vars.stored("GLOBIGNORE").assigned
	if matches := ev.backend.Glob(ev.site(), f.pattern, options); len(matches) > 0 {
		return matches
	}
	if ev.options.nullGlob { // a match may yet be made, so the pattern also stays
		i, ok := ev.choose(2)
		if !ok {
			f.value = OpaqueOutput()
		} else if i == 1 {
			return nil
		}
	}
	if ev.dir != "" || ev.sys.IsAbs(f.value.Text) {
		f.value.Pattern = ev.sys.Abs(ev.dir, f.value.Text)
	}
	return []effect.Value{f.value}
}
