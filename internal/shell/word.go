package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// maxBraces bounds the words that one brace expansion is followed into.
const maxBraces = 256

// piece is a part of a word after expansion.
type piece struct {
	effect.Value
	quoted   bool // matches only itself
	expanded bool // an unquoted expansion, which is split into words
	breaks   bool // starts a new word, as each later element of "$@" does
}

// fields expands words as a command's arguments are.
func (w *way) fields(words ...*syntax.Word) []effect.Value {
	var all []effect.Value
	for _, word := range words {
		for _, each := range w.braces(word) {
			for _, f := range w.split(w.pieces(each.Parts, false)) {
				all = append(all, w.glob(f)...)
			}
		}
	}
	return all
}

// word expands a word to one value, as an assignment does.
func (w *way) word(word *syntax.Word) effect.Value {
	if word == nil {
		return effect.Value{}
	}
	return joinPieces(w.pieces(word.Parts, false))
}

func joinPieces(pieces []piece) effect.Value {
	var v effect.Value
	for _, p := range pieces {
		if p.breaks {
			v = v.Append(effect.Literal(" "))
		}
		v = v.Append(p.Value)
	}
	v.Splits = false
	return bounded(v)
}

func (w *way) braces(word *syntax.Word) []*syntax.Word {
	split := *word
	if !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for each, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) == maxBraces {
			return w.manyBraces(&split, words)
		}
		words = append(words, each)
	}
	return words
}

// manyBraces takes a long range of numbers, as in {1..1000}, for any number.
func (w *way) manyBraces(split *syntax.Word, first []*syntax.Word) []*syntax.Word {
	for i, part := range split.Parts {
		brace, ok := part.(*syntax.BraceExp)
		if ok && brace.Sequence && isNumber(brace.Elems[0].Lit()) && isNumber(brace.Elems[1].Lit()) {
			split.Parts[i] = &syntax.ParamExp{Param: &syntax.Lit{Value: "?"}}
		} else if ok {
			w.report(effect.UnknownLimit, "expand to more words than stile can follow")
			return first
		}
	}
	return []*syntax.Word{split}
}

func (w *way) pieces(parts []syntax.WordPart, quoted bool) []piece {
	var all []piece
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				all = append(all, piece{Value: unmarked(unescape(part.Value, "$`\\\"")), quoted: true})
			} else {
				all = append(all, w.unquoted(part.Value, i == 0, i == len(parts)-1)...)
			}
		case *syntax.SglQuoted:
			all = append(all, piece{Value: singleQuoted(part), quoted: true})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				all = append(all, piece{quoted: true})
			}
			all = append(all, w.pieces(part.Parts, true)...)
		case *syntax.ParamExp:
			all = append(all, w.parameter(part, quoted)...)
		case *syntax.CmdSubst:
			all = append(all, expansion(quoted, w.substitute(part))...)
		case *syntax.ArithmExp:
			w.arithmetic(part.X)
			all = append(all, piece{Value: number(), quoted: true})
		case *syntax.ProcSubst:
			all = append(all, piece{Value: w.processFile(part), quoted: true})
		case *syntax.ExtGlob:
			if strings.ContainsAny(part.Pattern.Value, "$`<>") { // the parser leaves these unread
				w.doubt("expand something inside a pattern")
			}
			all = append(all, piece{Value: effect.Literal(part.Op.String() + part.Pattern.Value + ")")})
		default:
			w.doubt("")
			all = append(all, piece{Value: garble()})
		}
	}
	return all
}

// expansion makes one word of each value.
func expansion(quoted bool, values ...effect.Value) []piece {
	pieces := make([]piece, len(values))
	for i, v := range values {
		pieces[i] = piece{Value: v, quoted: quoted, expanded: !quoted, breaks: i > 0}
	}
	return pieces
}

// unquoted reads the backslashes and tildes in plain text.
func (w *way) unquoted(text string, first, last bool) []piece {
	var all []piece
	if name, value, ok := strings.Cut(text, "="); first && ok && syntax.ValidName(name) && strings.HasPrefix(value, "~") {
		all, text = append(all, piece{Value: effect.Literal(name + "=")}), value
	}
	if user, _, slashed := strings.Cut(text, "/"); first && strings.HasPrefix(user, "~") && (slashed || last) {
		if home, ok := w.home(user[1:]); ok {
			all, text = append(all, piece{Value: home, quoted: true}), text[len(user):]
		}
	}
	for text != "" {
		plain, escaped, _ := strings.Cut(text, `\`)
		n := min(1, len(escaped))
		all, text = append(all, piece{Value: unmarked(plain)}), escaped[n:]
		if n > 0 {
			all = append(all, piece{Value: effect.Literal(escaped[:n]), quoted: true})
		}
	}
	return all
}

// home returns what ~user stands for.
func (w *way) home(user string) (effect.Value, bool) {
	switch {
	case user == "":
		if home := w.variable("HOME"); !home.unset {
			return home.scalar(), true
		}
	case user == "+":
		return w.variable("PWD").scalar(), true
	case user == "-":
		return w.variable("OLDPWD").scalar(), true
	case isNumber(strings.TrimLeft(user, "+-")): // an entry of the directory stack
		return garble(), true
	case strings.ContainsAny(user, `\*?[:`):
		return effect.Value{}, false
	case user == "root" && w.sys.User != user:
		return effect.Literal("/root"), true
	case user != w.sys.User:
		w.guessed = true
		return effect.Literal(w.sys.Join(w.sys.Dir(w.sys.Home), user)), true
	}
	return effect.Literal(w.sys.Home), true
}

// unescape removes the backslash before each of the special characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func singleQuoted(part *syntax.SglQuoted) effect.Value {
	if !part.Dollar {
		return unmarked(part.Value)
	}
	// Bash reads control escapes and octal numbers over 255 in a way of its own.
	text, _, err := expand.Format(&expand.Config{}, part.Value, nil)
	if err != nil || escapesAny(part.Value, "c456789") || strings.Contains(part.Value, `\x{`) {
		return effect.Opaque(effect.FromDecoding)
	}
	text, _, _ = strings.Cut(text, "\x00")
	return unmarked(text)
}

// escapesAny reports whether a backslash in text is followed by one of the characters.
func escapesAny(text, characters string) bool {
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '\\' {
			if i++; strings.IndexByte(characters, text[i]) >= 0 {
				return true
			}
		}
	}
	return false
}
