package secret

import (
	"io"
	"slices"
	"strings"
)

// Copy copies from src to dst with [Masked] in place of each known value.
// It holds back only what may turn out to be the start of one.
func (m *Masker) Copy(dst io.Writer, src io.Reader) error {
	var text string
	for buffer := make([]byte, 32<<10); ; {
		n, readErr := src.Read(buffer)
		text += string(buffer[:n])
		text = cover(text, m.findKnown(text), Masked)
		ready := len(text)
		if readErr == nil {
			ready = unfinished(text, m.known)
		}
		if _, err := io.WriteString(dst, text[:ready]); err != nil || readErr != nil {
			return err
		}
		text = text[ready:]
	}
}

// unfinished returns where the text ends in the start of a secret. The longest secret comes first.
func unfinished(text string, secrets []string) int {
	at := len(text)
	if len(secrets) > 0 {
		at = max(0, at-len(secrets[0]))
	}
	for at < len(text) && !slices.ContainsFunc(secrets, func(secret string) bool { return strings.HasPrefix(secret, text[at:]) }) {
		at++
	}
	return at
}
