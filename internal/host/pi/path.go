package pi

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

func toolFile(u *host.Use, written string) string {
	p, err := resolve(u.System, u.Call.Dir, written)
	u.Fail(err)
	return p
}

// resolve returns the file that pi's tools take a path for. They drop each ".."
// before any link is followed, and know no variables.
func resolve(sys paths.System, dir, written string) (p string, err error) {
	p = strings.TrimPrefix(strings.Map(plainSpace, written), "@")
	switch {
	case p == "~", strings.HasPrefix(p, "~/"), sys.OS == paths.Windows && strings.HasPrefix(p, `~\`):
		p = sys.Home + p[1:]
	case strings.HasPrefix(p, "file://"):
		p, err = fromURL(sys, p)
	}
	return sys.Abs(dir, p), err
}

func plainSpace(r rune) rune {
	if r == '\u00a0' || '\u2000' <= r && r <= '\u200a' || r == '\u202f' || r == '\u205f' || r == '\u3000' {
		return ' '
	}
	return r
}

// fromURL takes only an address that Node and Go are sure to read alike.
func fromURL(sys paths.System, address string) (string, error) {
	escaped := strings.TrimPrefix(strings.TrimPrefix(address, "file://"), "localhost")
	p, err := url.PathUnescape(escaped)
	odd := strings.ContainsAny(escaped, `\?#|`) || strings.ContainsFunc(escaped, unicode.IsControl) || strings.HasSuffix(escaped, " ")
	if err != nil || odd || !path.IsAbs(escaped) || p != "/" && path.Clean(p) != strings.TrimSuffix(p, "/") {
		return "", fmt.Errorf("%q is not a plain file address; write it as a path", address)
	}
	if sys.OS == paths.Windows {
		return p[1:], nil
	}
	return p, nil
}

// lookalike returns the file that pi reads in place of an absent one: the first
// that exists of the ways in which macOS may have spelled its name.
func lookalike(p string) string {
	if host.Exists(p) {
		return p
	}
	var narrowed []string
	for _, half := range [...]string{"AM", "Am", "aM", "am", "PM", "Pm", "pM", "pm"} {
		narrowed = append(narrowed, " "+half+".", "\u202f"+half+".")
	}
	curled := strings.ReplaceAll(p, "'", "\u2019")
	for _, other := range [...]string{strings.NewReplacer(narrowed...).Replace(p), norm.NFD.String(p), curled, norm.NFD.String(curled)} {
		if host.Exists(other) {
			return other
		}
	}
	return p
}
