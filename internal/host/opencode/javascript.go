package opencode

import "unicode"

// isSpace is JavaScript's \s, by which opencode cuts the names of files out of text.
func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

// isWord is JavaScript's \w.
func isWord(r rune) bool {
	return r == '_' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
