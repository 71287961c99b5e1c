package gemini

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"
)

// Gemini cleans a path before it follows links, and ~ means nothing to it.

// file resolves the path of a tool that reads or writes one file.
func (u *use) file(written string) string {
	if written = strings.ReplaceAll(written, "\x00", ""); written == "" {
		return ""
	}
	return u.decoded(u.withoutMention(written))
}

// withoutMention drops the @ by which a user mentions a file, unless something is really named so.
func (u *use) withoutMention(p string) string {
	named, mentioned := strings.CutPrefix(p, "@")
	stripped := strings.TrimLeft(named, `/\`)
	if !mentioned || stripped == "" || exists(u.sys.Abs(u.root, p)) {
		return p
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(p, `\`, "/"), "/")
	if stripped == named && exists(u.sys.Abs(u.root, first)) {
		return p
	}
	return stripped
}

// decoded makes a path absolute and undoes its %-escapes. Some tools do that a
// second time, after following links, so a path that would change again is a fault.
func (u *use) decoded(written string) string {
	p := u.sys.Abs(u.root, unescaped(u.sys.Abs(u.root, written)))
	if target := u.sys.Real(p); unescaped(target) != target {
		u.err = fmt.Errorf("the path %q holds %%-escapes that Gemini may read in two ways", written)
	}
	return p
}

// unescaped is JavaScript's decodeURIComponent, and leaves alone what that would reject.
func unescaped(p string) string {
	if text, err := url.PathUnescape(p); err == nil && utf8.ValidString(text) {
		return text
	}
	return p
}

// editedFile pins a relative path at which there is nothing. Gemini would search
// for any file whose path ends so, and for settings.json find its own.
func (u *use) editedFile(written string) string {
	p := u.file(written)
	if p == "" || u.sys.IsAbs(written) || exists(p) {
		return p
	}
	if plan := u.sys.Abs(plansFolder(), written); u.sys.IsAbs(plansFolder()) && exists(plan) { // as in Gemini's plan mode
		p = u.decoded(plan)
	}
	u.pin("file_path", p)
	return p
}

// shellFolder pins a folder that is reached by a link, since where `cd ..` leads
// from there depends on how Gemini starts the shell.
func (u *use) shellFolder(written string) string {
	if written == "" {
		return u.root
	}
	dir := u.sys.Abs(u.root, written)
	target := u.sys.Real(dir)
	if target != dir {
		u.pin("dir_path", target)
	}
	return target
}

func plansFolder() string { return os.Getenv("GEMINI_PLANS_DIR") }

func exists(p string) bool {
	_, err := os.Stat(p)
	return err == nil
}
