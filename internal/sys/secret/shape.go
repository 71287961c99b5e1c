package secret

import (
	"slices"
	"strings"
	"sync"
)

// A shape is a kind of token that its issuer marks with a prefix.
type shape struct {
	prefix string
	// least is how many letters, digits and signs follow the prefix.
	least int
	signs string
	// vague says that names in code start so too, and the rest must then look random.
	vague bool
}

// shapes lists a prefix before any shorter one that it starts with.
var shapes = [...]shape{
	{"ghp_", 16, "", false}, {"gho_", 16, "", false}, {"ghu_", 16, "", false}, {"ghs_", 16, "_", false}, {"ghr_", 16, "", false},
	{"github_pat_", 20, "_", true},
	{"glpat-", 16, "_-.", false}, {"glptt-", 16, "_-", false}, {"glrt-", 16, "_-.", false}, {"gldt-", 16, "_-", false},
	{"glsa_", 30, "_", true}, {"glc_", 30, "+/=", true},
	{"npm_", 30, "", false}, {"pypi-", 30, "_-", true}, {"rubygems_", 40, "", false}, {"dckr_pat_", 20, "_-", false},
	{"sk-ant-", 16, "_-", false}, {"sk-proj-", 16, "_-", false}, {"sk-", 20, "_-", true},
	{"hf_", 30, "", false}, {"gsk_", 40, "", false}, {"xai-", 40, "", false}, {"pplx-", 40, "", false}, {"r8_", 30, "", false},
	{"sk_live_", 16, "", false}, {"sk_test_", 16, "", false}, {"rk_live_", 16, "", false}, {"rk_test_", 16, "", false}, {"whsec_", 16, "+/=", false},
	{"xoxb-", 16, "-", false}, {"xoxp-", 16, "-", false}, {"xoxa-", 16, "-", false}, {"xoxs-", 16, "-", false}, {"xoxr-", 16, "-", false},
	{"xoxe-", 16, "-", false}, {"xoxc-", 16, "-", false}, {"xapp-", 16, "-", true},
	{"hooks.slack.com/services/", 16, "/", false}, {"discord.com/api/webhooks/", 16, "/_-", false}, {"discordapp.com/api/webhooks/", 16, "/_-", false},
	{"AKIA", 16, "", false}, {"ASIA", 16, "", true},
	{"AIza", 30, "_-", false}, {"ya29.", 20, "_-.", false}, {"GOCSPX-", 20, "_-", false},
	{"SG.", 40, "_-.", true}, {"re_", 30, "_", true}, {"xkeysib-", 40, "-", false},
	{"dop_v1_", 16, "", false}, {"doo_v1_", 16, "", false}, {"dapi", 32, "", true}, {"nfp_", 30, "", false}, {"fo1_", 30, "_-", true},
	{"hvs.", 20, "_-", true}, {"hvb.", 20, "_-", true}, {"dp.st.", 30, "_-.", true}, {"dp.pt.", 30, "", false}, {"ops_eyJ", 30, "_-", false},
	{"sbp_", 30, "_", true}, {"sb_secret_", 20, "_-", true}, {"pscale_pw_", 30, "_-", false}, {"pscale_tkn_", 30, "_-", false},
	{"shpat_", 30, "", false}, {"shpss_", 30, "", false}, {"sq0atp-", 20, "_-", false}, {"sq0csp-", 20, "_-", false},
	{"sntrys_", 30, "_+/=", true}, {"sntryu_", 30, "", false}, {"lin_api_", 30, "", false}, {"ntn_", 40, "", false}, {"figd_", 30, "_-", true},
	{"ATATT3", 30, "_-=", false}, {"PMAK-", 40, "-", false}, {"pul-", 40, "", false}, {"tskey-", 20, "-", true},
	{"AGE-SECRET-KEY-", 16, "", false},
	{jwtPrefix, 20, "_-.", false},
}

const (
	// jwtPrefix starts any JSON object in base64, so only one that a second follows is a token.
	jwtPrefix = "eyJ"
	// shortestToken lets most words be passed over with no look at the table.
	shortestToken = 20
	// longestHead is how much of a token is looked at to tell that it is one.
	longestHead = 512
)

var shapeStarts = sync.OnceValue(func() *pairs {
	starts := new(pairs)
	for i := range shapes {
		starts.add(shapes[i].prefix)
	}
	return starts
})

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// runEnd returns where the letters, digits and given signs that start at from end.
func runEnd(text string, from int, signs string) int {
	for from < len(text) && (isAlphanumeric(text[from]) || strings.IndexByte(signs, text[from]) >= 0) {
		from++
	}
	return from
}

// findShapes adds the tokens and the private keys in text.
func findShapes(found []span, text string) []span {
	starts := shapeStarts()
	for at := 0; at < len(text); at++ {
		for end := runEnd(text, at, "_-./+="); at < end; at = min(runEnd(text, at, "")+1, end) {
			if at > 0 && text[at-1] == '\\' && strings.IndexByte("nrt", text[at]) >= 0 {
				at++
			}
			if end-at < shortestToken || !starts.has(text[at], text[at+1]) {
				continue
			}
			if token, ok := tokenAt(text, at); ok {
				found, at = append(found, token), token.end
			}
		}
	}
	for at := indexFrom(text, 0, "-----BEGIN "); at >= 0; at = indexFrom(text, at, "-----BEGIN ") {
		label := at
		if at = runEnd(text, at+len("-----"), " "); strings.Contains(text[label:at], "PRIVATE KEY") && strings.HasPrefix(text[at:], "-----") {
			found, at = findKeyLines(found, text, at+len("-----"))
		}
	}
	return found
}

func tokenAt(text string, at int) (token span, ok bool) {
	for i := range shapes {
		s := &shapes[i]
		if text[at] != s.prefix[0] || !strings.HasPrefix(text[at:], s.prefix) {
			continue
		}
		start := at + len(s.prefix)
		head := text[start:runEnd(text[:min(start+longestHead, len(text))], start, s.signs)]
		if len(head) < s.least || s.vague && !hasRandomWord(head) || s.prefix == jwtPrefix && !strings.Contains(head, "."+jwtPrefix) {
			continue
		}
		if strings.HasSuffix(s.prefix, "/") { // an address, whose host is no secret
			at = start
		}
		return span{at, len(strings.TrimRight(text[:runEnd(text, start, s.signs)], "."))}, true
	}
	return span{}, false
}

func hasRandomWord(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("_-.", c) }), looksRandom)
}

// findKeyLines adds the lines of the private key whose armour ends at from, and says where they end. It leaves
// what stands between them, such as line numbers, and finds none in code that only mentions the armour.
func findKeyLines(found []span, text string, from int) (_ []span, end int) {
	const fullLine, widestGap = 32, 300
	last := from
	for at := from; at < len(text) && at-last < widestGap && !strings.HasPrefix(text[at:], "-----"); {
		end := runEnd(text, at, "+/=")
		if end == at {
			if at++; text[at-1] == '\\' {
				at++
			}
			continue
		}
		endsLine := end == len(text) || strings.IndexByte("\r\n\\\"'", text[end]) >= 0
		follows := last > from || strings.Trim(text[from:at], " \t\r\n\\nr") == ""
		if end-at >= fullLine && !strings.HasPrefix(text[end:], ".") || endsLine && follows {
			found, last = append(found, span{at, end}), end
			if end-at < fullLine && strings.HasSuffix(text[:end], "=") {
				break
			}
		}
		at = end
	}
	return found, last
}

// findURLPasswords adds the passwords of the URLs in text, but for those to keep.
func findURLPasswords(found []span, text string, keep func(user, password string) bool) []span {
	for at := indexFrom(text, 0, "://"); at >= 0; at = indexFrom(text, at, "://") {
		at += len("://")
		if user, password, ok := strings.Cut(userInfo(text[at:]), ":"); ok && password != "" && !keep(user, password) {
			start := at + len(user) + 1
			found = append(found, span{start, start + len(password)})
		}
	}
	return found
}

// userInfo returns what stands before the @ of the host that text starts with.
func userInfo(text string) string {
	if end := strings.IndexAny(text, "/ \t\r\n\"'`\\"); end >= 0 {
		text = text[:end]
	}
	return text[:max(strings.LastIndexByte(text, '@'), 0)]
}

// examplePasswords stand in manuals and in the defaults of local services.
var examplePasswords = []string{
	"password", "passwd", "pass", "pwd", "pw", "secret", "token", "changeme", "example", "test", "postgres", "root", "admin", "guest", "bar",
	"mypassword", "mysecretpassword", "yourpassword", "your_password", "your-password", "xxx", "...",
}

// isExample reports whether a URL's password is a template's gap, a pattern, or a word that anyone knows.
func isExample(user, password string) bool {
	return password == user || strings.IndexByte("$%{<*[(", password[0]) >= 0 || strings.HasPrefix(password, "#{") ||
		strings.ContainsAny(user, "[(,?") || slices.Contains(examplePasswords, strings.ToLower(password))
}
