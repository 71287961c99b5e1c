package standin

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/redact"
)

// minMasked keeps a short value from blotting out ordinary words and numbers.
const minMasked = 6

// Mask copies from src to dst with [redact.Mark] in place of each secret.
// It holds back only what may turn out to be the start of one.
func Mask(dst io.Writer, src io.Reader, values []string) error {
	var secrets []string
	for _, value := range values {
		secrets = append(secrets, value, strings.ReplaceAll(value, `\n`, "\n"))
		if parts := address().FindStringSubmatch(value); parts != nil {
			secrets = append(secrets, parts[3])
		}
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minMasked })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var text string
	for buffer := make([]byte, 32<<10); ; {
		n, readErr := src.Read(buffer)
		text += string(buffer[:n])
		for _, secret := range secrets {
			text = strings.ReplaceAll(text, secret, redact.Mark)
		}
		ready := len(text)
		if readErr == nil {
			ready = unfinished(text, secrets)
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

// Values returns what to mask of a secret file: its secret settings, the words that look like keys, or its one line.
func Values(text string) (values []string) {
	_, secrets := Rewrite(text, func(string) bool { return true })
	for _, secret := range secrets {
		values = append(values, secret.Real)
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n\"',=\\", c) }) {
		if looksRandom(word) && !strings.Contains(word, "://") {
			values = append(values, word)
		}
	}
	if whole := strings.TrimSpace(text); !strings.ContainsAny(whole, "=\n") {
		values = append(values, whole)
	}
	return values
}
