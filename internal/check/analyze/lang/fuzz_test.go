package lang

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

// fuzz seeds from the tables, and hands check a text cut in two. The texts are
// only ever read. Go's fuzzer itself fails one that takes ten seconds.
func fuzz(f *testing.F, check func(t *testing.T, head, tail string), tables ...table) {
	f.Helper()
	for _, cases := range tables {
		for _, want := range slices.Sorted(maps.Keys(cases)) {
			for _, text := range cases[want] {
				f.Add(withHoles(text), uint8(len(text)/2))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, at uint8) {
		cut := int(at) % (len(text) + 1)
		check(t, text[:cut], text[cut:])
	})
}

// reader is one of the package's languages.
type reader func(string) Reading

// sound checks that no finding is malformed, or one that lets a call run.
func (read reader) sound(t *testing.T, text string) Reading {
	t.Helper()
	reading := read(text)
	for _, finding := range reading.Findings {
		if info := finding.Rule.Info(); info.ID == "" || info.Action.Runs() || finding.Detail == "" || hasHole(finding.Detail) {
			t.Errorf("%q gives %+v", text, finding)
		}
	}
	return reading
}

// notices checks that a text's summary has one of the marks.
func (read reader) notices(t *testing.T, text string, marks ...string) {
	t.Helper()
	got := summary(read.sound(t, text))
	if !slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(got, mark) }) {
		t.Errorf("%q gives %q, want one of %q", text, got, marks)
	}
}

// holdsWhenFilled checks that a harmless text stays so, whichever of the words fills its holes.
// It may become one that cannot be read, as the program itself then refuses it.
func (read reader) holdsWhenFilled(t *testing.T, text string, words ...string) {
	t.Helper()
	if summary(read.sound(t, text)) != "" || !hasHole(text) {
		return
	}
	for _, word := range words {
		filled := strings.ReplaceAll(text, effect.Hole, word)
		if got := summary(read(filled)); got != "" && !strings.Contains(got, "unknown.code") {
			t.Errorf("%q is harmless, but %q gives %q", text, filled, got)
		}
	}
}

func FuzzSed(f *testing.F) {
	fuzz(f, func(t *testing.T, head, tail string) {
		t.Helper()
		sed, text := reader(Sed), head+tail
		sed.notices(t, text+"\n\nw victim", ">victim", "unknown.code")
		sed.notices(t, "1e victim\n"+text, "!victim")
		sed.holdsWhenFilled(t, text, "1", "20")
		if summary(Sed(head)) == "" {
			sed.notices(t, head+"\n\nw victim\n"+tail, ">victim", "unknown.code")
		}
	}, sedCases)
}

func FuzzAwk(f *testing.F) {
	fuzz(f, func(t *testing.T, head, tail string) {
		t.Helper()
		awk, text := reader(Awk), head+tail
		awk.notices(t, text+"\n\n"+`END {system("victim")}`, "!victim", "unknown.code")
		awk.notices(t, head+"\n\nsystem($0)\n"+tail, "unknown.code")
		awk.notices(t, head+"\n\n;print > $1;"+tail, "path.unresolved", "unknown.code")
		awk.holdsWhenFilled(t, text, "1", "name", "getline") // where a hole is let through, awk takes no statement
	}, awkCases)
}

func FuzzSQL(f *testing.F) {
	fuzz(f, func(t *testing.T, head, tail string) {
		t.Helper()
		sql, text := reader(SQL), head+tail
		sql.notices(t, text+"\n;DROP TABLE victim", "data.destroy", "unknown.client")
		sql.notices(t, "DROP TABLE victim;"+text, "data.destroy")
		if strings.ContainsAny(head, "'\"$*") { // what follows may be quoted, or a comment
			return
		}
		sql.notices(t, head+"\n;DELETE FROM victim;"+tail, "data.destroy", "unknown.client")
		sql.notices(t, "SELECT "+head+"\n+ victim(1) "+tail, "data.", "remote.change", "unknown.client")
	}, sqlCases)
}

// FuzzSmallLanguages hands each text to all of them.
func FuzzSmallLanguages(f *testing.F) {
	fuzz(f, func(t *testing.T, head, tail string) {
		t.Helper()
		text := head + tail
		reader(JQ).notices(t, text+"\n| env", "secret.print", "unknown.code")
		reader(JQ).holdsWhenFilled(t, text, "1", "name")
		reader(Mongo).notices(t, text+"\n;db.victim.drop()", "data.destroy", "unknown.client")
		reader(Mongo).notices(t, text+"\n;victim()", "unknown.client")
		reader(GraphQL).notices(t, text+"\n{ field } mutation { deleteVictim }", "remote.destroy", "unknown.client")
		reader(redisLine).sound(t, text)
		reader(redisLine).notices(t, "FLUSHALL "+text, "data.destroy")
		reader(redisLine).notices(t, "CONFIG GET "+text+" requirepass", "secret.print")
		reader(Code).sound(t, text)
		reader(Code).notices(t, text+"\nshutil.rmtree('/etc')", "run.harmful")
		checkPatch(t, head, tail)
	}, jqCases, mongoCases, graphQLCases, redisCases, codeCases, patchCases)
}

func checkPatch(t *testing.T, head, tail string) {
	t.Helper()
	for _, header := range [...]string{"--- a/victim", "+++ b/victim\t2026-01-01", "diff --git a/x b/victim", "rename to victim", "Index: victim"} {
		text := head + "\n" + header + "\n" + tail
		if !slices.Contains(reader(Patch).sound(t, text).Appends, "victim") {
			t.Errorf("%q hides its file", text)
		}
	}
	text := head + tail
	if got, other := summary(Patch(text)), summary(Patch(strings.ReplaceAll(text, "\n", "\r\n"))); got != other {
		t.Errorf("%q gives %q, and with CRLF %q", text, got, other)
	}
}
