package git

import (
	"errors"
	"fmt"
	"strings"
)

const (
	blanks    = " \t\r"
	nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
)

// configParser follows git's own parser closely, because a filter that it
// overlooked would not be switched off. What it does not follow is an error.
type configParser struct{ rest string }

func parseConfig(text string) ([]Setting, error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("not a text file")
	}
	p := configParser{strings.ReplaceAll(text, "\r\n", "\n") + "\n"}
	var settings []Setting
	section, ok := "", true
	for p.take(blanks + "\n"); p.rest != ""; p.take(blanks + "\n") {
		start := p.rest
		switch p.rest[0] {
		case '#', ';':
			p.skipLine()
		case '[':
			section, ok = p.section()
		default:
			var s Setting
			s, ok = p.setting()
			settings = append(settings, Setting{section + "." + s.Key, s.Value})
		}
		if !ok {
			return nil, fmt.Errorf("line %d does not parse", strings.Count(text, "\n")-strings.Count(start, "\n")+2)
		}
	}
	return settings, nil
}

// take consumes and returns the leading bytes that are in set.
func (p *configParser) take(set string) string {
	before := p.rest
	p.rest = strings.TrimLeft(p.rest, set)
	return before[:len(before)-len(p.rest)]
}

// next consumes one byte. The end of the text reads as the end of a line.
func (p *configParser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *configParser) skipLine() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

// section reads [name] or [name "subsection"].
func (p *configParser) section() (string, bool) {
	p.next()
	name := []byte(strings.ToLower(p.take(nameBytes + ".")))
	if p.take(blanks) == "" {
		return string(name), p.next() == ']'
	}
	if p.next() != '"' {
		return "", false
	}
	name = append(name, '.')
	for c := p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			c = p.next()
		}
		if c == '\n' {
			return "", false
		}
		name = append(name, c)
	}
	return string(name), p.next() == ']'
}

func (p *configParser) setting() (Setting, bool) {
	key := strings.ToLower(p.take(nameBytes))
	p.take(" \t")
	switch c := p.next(); {
	case key != "" && c == '\n':
		return Setting{key, "true"}, true
	case key != "" && c == '=':
		value, ok := p.value()
		return Setting{key, value}, ok
	}
	return Setting{}, false
}

func (p *configParser) value() (string, bool) {
	var value []byte
	quoted := false
	for {
		space := ""
		if !quoted {
			space = p.take(blanks)
		}
		c := p.next()
		switch {
		case c == '\n':
			return string(value), !quoted
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value), true
		case len(value) > 0:
			value = append(value, space...)
		}
		switch c {
		case '"':
			quoted = !quoted
		case '\\':
			i := strings.IndexByte("\nntb\\\"", p.next())
			if i < 0 {
				return "", false
			}
			value = append(value, [...]string{"", "\n", "\t", "\b", `\`, `"`}[i]...)
		default:
			value = append(value, c)
		}
	}
}
