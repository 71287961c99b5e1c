package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/stile/stile/internal/sys/display"
)

// Redacted stands where a secret was.
const Redacted = "[redacted]"

// Pieces of the patterns. A value that starts with $ or a backquote is left
// alone: it names a secret or runs a command, and the record must show that.
const (
	valuePattern = `(\\"[^"]+"|"[^"$` + "`" + `](?:[^"\\]|\\.)*"|'[^']+'|[^\s"'$` + "`" + `;&|<>()=:\\][^\s"'` + "`" + `;&|<>]*)`
	namePattern  = `(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|pat|key|dsn)|\bpass|secret|token|credentials?|(?:api|access|private|account)key|auth)`
	// sameCommand skips to a later argument of the same command.
	sameCommand = `\b[^\n;&|]*?\s`
)

// A form is one way in which secrets are written. The groups of its
// pattern are the secrets. Compiling costs more than the rest of a hook call, so
// it waits for a text that holds one of the lower-case hints.
type form struct {
	hints, pattern string

	once     sync.Once
	compiled *regexp.Regexp
}

var forms = [...]form{
	{hints: "-----begin", pattern: `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END |$)`},
	{hints: "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- npm_ pypi- hf_ dop_v1_ hvs. xox xapp- whsec_ age-secret-key-",
		pattern: `\b((?:gh[pousr]_|github_pat_|glpat-|pypi-|dop_v1_|hvs\.|xox[a-z]-|xapp-|whsec_|AGE-SECRET-KEY-)[\w-]{16,}|(?:npm|hf)_[A-Za-z0-9]{30,})`},
	{hints: "sk- k_live_ k_test_", pattern: `(?:^|[^\w-])(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,})`},
	{hints: "akia asia aiza ya29. sg.", pattern: `\b(A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,})`},
	{hints: "eyj", pattern: `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`},
	{hints: "hooks.slack.com /api/webhooks/", pattern: `(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)`},
	{hints: "://", pattern: `://[^\s/:@"']*:([^\s/$"'][^\s/"']*)@`},
	{hints: "sig= signature= key=", pattern: `(?i)[?&](?:key|sig|[\w-]*signature)=([^\s&"'$]+)`},
	{hints: "authorization", pattern: `(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token|digest) +(?:\$|([^\s"'\\]+))|([^\s"'$\\]+))`},
	{hints: "bearer", pattern: `(?i)\bbearer +([\w.~+/=-]{16,})`},
	{hints: "cookie:", pattern: `(?i)cookie: *([^\n"'$ ][^\n"']*)`},
	{hints: "pass pwd _pat key dsn secret token credential auth",
		pattern: `(?i)` + namePattern + `(?:_\w+)?\\?["']?(?: *= *|: *)` + valuePattern},
	{hints: "pass key secret token", pattern: `(?i)(?:\s--?[\w-]*(?:password|passphrase|secret|token|api-?key|access-key)|_(?:secret_access_key|session_token|authtoken)) +(?:-|` + valuePattern + `)`},
	{hints: "password identified", pattern: `(?i)\b(?:password|identified by) +('[^']+')`},
	{hints: "curl", pattern: `\bcurl` + sameCommand + `(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]*["']?[^\s:"']*:([^\s"'$]+)`},
	{hints: "mysql mariadb", pattern: `\b(?:mysql|mariadb)\w*` + sameCommand + `-p` + valuePattern},
	{hints: "sshpass login mongo", pattern: `\b(?:sshpass|login|mongo\w*)` + sameCommand + `-p *` + valuePattern},
	{hints: "redis-cli", pattern: `\bredis-cli` + sameCommand + `-a +` + valuePattern},
	{hints: "--body", pattern: `\bsecret set` + sameCommand + `--body[ =]` + valuePattern},
}

// Redact returns text with each secret replaced by [Redacted].
func Redact(text string) string {
	lower := strings.ToLower(text)
	for i := range forms {
		if f := &forms[i]; f.hinted(lower) {
			text = f.hide(text)
		}
	}
	return text
}

func (f *form) hinted(lower string) bool {
	for hint := range strings.SplitSeq(f.hints, " ") {
		if strings.Contains(lower, hint) {
			return true
		}
	}
	return false
}

func (f *form) hide(text string) string {
	f.once.Do(func() { f.compiled = regexp.MustCompile(f.pattern) })
	var clean strings.Builder
	done := 0
	for _, match := range f.compiled.FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			if start, end := match[group], match[group+1]; start >= 0 {
				clean.WriteString(text[done:start])
				clean.WriteString(Redacted)
				done = end
			}
		}
	}
	return clean.String() + text[done:]
}

// Clipped is [Redact] cut to size bytes. It redacts well past the cut, so that no
// secret loses the ending that it is known by.
func Clipped(text string, size int) string {
	return display.Clip(Redact(display.Clip(text, 4*size)), size)
}
