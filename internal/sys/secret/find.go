package secret

import (
	"slices"
	"strings"
)

// A finder looks for the secrets in a text of any kind: a command, a script, settings or prose.
// It parses none of them, since each is found nested in the others, and often cut short.
type finder struct {
	text  string
	found []span
	// previous is the name before the one in hand.
	previous string
	// labelEnd is the end of the last name of a secret that had no value beside it.
	labelEnd int
	// unlabelled is the last thing called "value" that no such name came before.
	unlabelled word
	// dataEnd is the end of a block in which every value is secret.
	dataEnd int
	// printers are where the arguments of echo and its kin start, and traced the variables that were followed.
	printers []int
	traced   []string
	// budget is how many more bytes may be read again, by looking ahead or back.
	budget int
	// meanings holds the names that have been looked up, since a long text repeats most of its own.
	meanings map[string]meaning
}

// A meaning is what a name says wherever it stands.
type meaning struct {
	sign sign
	// lines are those of [linesOf].
	lines string
}

func (f *finder) meaningOf(name string) meaning {
	const mostKept = 10_000
	m, known := f.meanings[name]
	if !known {
		m = meaning{signOf(name), linesOf(name)}
		if len(f.meanings) < mostKept {
			f.meanings[name] = m
		}
	}
	return m
}

// find returns the secrets in a text. If that takes too long, all that it has not reached counts as one.
func find(text string) []span {
	f := finder{text: text, found: findShapes(nil, text), budget: 16*len(text) + 128*longest, meanings: map[string]meaning{}}
	f.findInURLs()
	for at := 0; at < len(text); at++ {
		if f.budget < 0 {
			return append(f.found, span{at, len(text)})
		}
		if text[at] == '\\' && strings.IndexByte("nrt", byteAt(text, at+1)) >= 0 {
			at++
		} else if f.has(at, "%5B") { // a bracket in a form's field
			at += len("5B")
		} else if end := runEnd(text, at, nameSigns); end > at {
			f.findShortToken(span{at, end})
			f.findInCommand(span{at, end})
			f.findByName(span{at, end})
			f.previous, at = text[at:end], end-1
		}
	}
	return f.found
}

// findShortToken finds what has a token's prefix, but is too short for a [Masker] to be sure of.
func (f *finder) findShortToken(name span) {
	text := f.of(name)
	if len(text) <= minMasked {
		return
	}
	for i := range shapes {
		if rest, ok := strings.CutPrefix(text, shapes[i].prefix); ok && !isAlphanumeric(text[len(text)-len(rest)-1]) && looksMadeUp(rest) {
			f.found = append(f.found, name)
		}
	}
}

// keyedAddresses are parts of the addresses that have a key in their path.
var keyedAddresses = []string{"hook", "/bot", "/key/", "/token/", ".infura.io/", ".alchemy.com/", "hc-ping.com/"}

// findInURLs finds passwords, tokens that stand as the user, and the keys in the paths of webhooks and bots.
func (f *finder) findInURLs() {
	for at := indexFrom(f.text, 0, "://"); at >= 0 && f.budget >= 0; at = indexFrom(f.text, at, "://") {
		web := strings.HasSuffix(f.text[:at], "http") || strings.HasSuffix(f.text[:at], "https")
		at += len("://")
		address := f.text[at:f.until(at, " \t\r\n\"'`")]
		login := userInfo(address)
		if _, port, _ := strings.Cut(address, ":"); login == "" && strings.IndexByte(address, ':') < strings.IndexByte(address, '/') && !isPort(port) {
			login = address[:max(strings.IndexByte(address, '@'), 0)] // the password has a slash
		}
		user, password, _ := strings.Cut(login, ":")
		if password != "" {
			f.hide(word{span: span{at + len(user) + 1, at + len(login)}})
		}
		if looksMadeUp(user) && (len(password) < minMasked || looksRandom(user) || password == "x-oauth-basic") || web && password == "" && user != "git" {
			f.hide(word{span: span{at, at + len(user)}})
		}
		if slices.ContainsFunc(keyedAddresses, func(sign string) bool { return strings.Contains(address, sign) }) {
			f.hideKeysInPath(at, address)
		}
	}
}

func isPort(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	return rest == "" || strings.IndexByte("/${", rest[0]) >= 0
}

func (f *finder) hideKeysInPath(at int, address string) {
	for i, part := range strings.Split(address, "/") {
		if i > 0 && (looksMadeUp(part) || strings.HasPrefix(part, "bot") && strings.Contains(part, ":")) {
			f.hide(f.after(word{span: span{at, at + len(part)}}, ':'))
		}
		at += len(part) + 1
	}
}
