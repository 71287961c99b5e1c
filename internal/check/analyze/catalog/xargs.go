package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// maxItems bounds the commands that xargs is followed into one by one.
const maxItems = 64

// planXargs completes the command with the items of its input.
func planXargs(m *match, p *Plan) {
	if len(p.Runs) == 0 {
		return // it echoes
	}
	template := p.Runs[0]
	replaces := m.has("-I", "-J", "-i", "--replace")
	items := m.xargsItems(replaces)
	p.Runs = nil
	if !replaces {
		p.Runs = []Run{{Words: slices.Concat(template.Words, items)}}
		// Batches may be of any size, so their items are also taken each alone.
		if !m.has("-n", "--max-args", "-L", "-l", "--max-lines") {
			return
		}
	}
	mark := cmp.Or(effect.Join(m.values("-I", "-J", "-i", "--replace"), "").Text, "{}")
	for _, item := range items {
		words := append(slices.Clone(template.Words), item)
		if replaces {
			words = words[:len(words)-1]
			item.Splits = false
			for i, word := range words {
				words[i] = substitute(word, mark, item)
			}
		}
		p.Runs = append(p.Runs, Run{Words: words})
	}
}

func (m *match) xargsItems(byLine bool) []effect.Value {
	unknown := effect.Value{Text: effect.Hole, From: effect.FromOutput, Splits: true}
	if m.Stdin == nil || m.has("-a", "--arg-file", "-d", "--delimiter") {
		return []effect.Value{unknown}
	}
	input := *m.Stdin
	texts := strings.Fields(input.Text)
	if byLine {
		texts = strings.FieldsFunc(input.Text, func(r rune) bool { return r == '\n' })
	}
	if len(texts) > maxItems || strings.ContainsAny(input.Text, `'"\`) || m.has("-0", "--null") && len(texts) > 1 {
		unknown.From |= input.From
		return []effect.Value{unknown}
	}
	items := make([]effect.Value, len(texts))
	for i, text := range texts {
		items[i] = input.With(strings.TrimLeft(text, " \t"))
		items[i].Splits = !items[i].Known()
	}
	return items
}
