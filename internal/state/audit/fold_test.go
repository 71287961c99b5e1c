package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

const day = 24 * time.Hour

// appendAged records an allowed call, whose id is its command, as if some time ago.
func appendAged(t *testing.T, sys paths.System, age time.Duration, command string) {
	t.Helper()
	at := time.Now().Add(-age)
	line := fmt.Appendf(nil, `{"v":1,"time":%q,"call":%q,"subject":%[2]q,"action":"allow"}`+"\n", at.Format(time.RFC3339Nano), command)
	must(t, textfile.Append(journal.DayFile(sys, at), line))
}

func wantSubjects(t *testing.T, st *store.Store, want ...string) {
	t.Helper()
	var got []string
	for _, e := range stored(t, st) {
		got = append(got, e.Metadata.Subject)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the store holds %q, want %q", got, want)
	}
}

func wantDays(t *testing.T, sys paths.System, want int) {
	t.Helper()
	if files, err := dayFiles(sys); len(files) != want || err != nil {
		t.Errorf("the journal has %q, %v; want %d files", files, err, want)
	}
}

func TestAResultFindsItsCallOfTheDayBefore(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	appendAged(t, sys, day, "make")
	must(t, journal.AppendResult(sys, effect.Call{ID: "make"}, true))
	must(t, Fold(t.Context(), sys, st))
	if entries := stored(t, st); len(entries) != 1 || entries[0].Result != store.ResultSuccess {
		t.Errorf("got %+v", entries)
	}
}

func TestALineIsFoldedOnceItHasEnded(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	for _, piece := range []string{"", `{"v":1,"subject":"a",`, `"time":"2999-01-01T00:00:00Z"}`, "\n"} {
		wantSubjects(t, st)
		must(t, textfile.Append(journal.Path(sys), []byte(piece)))
		must(t, Fold(t.Context(), sys, st))
	}
	must(t, Fold(t.Context(), sys, st))
	wantSubjects(t, st, "a")
}

func TestDamageIsReportedOnceAndCostsNoOtherLine(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	must(t, textfile.Append(journal.Path(sys), []byte("garbage\n\n"+`{"v":1,"time":"20`)))
	appendAged(t, sys, 0, "after a torn line")
	if err := Fold(t.Context(), sys, st); err == nil || !strings.HasSuffix(err.Error(), "damaged: 2") {
		t.Errorf("got %v", err)
	}
	must(t, Fold(t.Context(), sys, st))
	wantSubjects(t, st, "after a torn line")
}

func TestLinesFromANewerVersionAreLeftForIt(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	appendAged(t, sys, day, "before")
	must(t, textfile.Append(journal.DayFile(sys, time.Now().Add(-day)), []byte(`{"v":2}`+"\n")))
	appendAged(t, sys, 0, "another day")
	for range 2 {
		if err := Fold(t.Context(), sys, st); !errors.Is(err, errNewer) {
			t.Errorf("got %v", err)
		}
	}
	wantSubjects(t, st, "before", "another day")
}

func TestTheJournalMayBeDeletedOrCutShort(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	fold := func(commands ...string) {
		for _, command := range commands {
			appendAged(t, sys, 0, command)
		}
		must(t, Fold(t.Context(), sys, st))
	}
	fold("a")
	must(t, os.Remove(journal.Path(sys)))
	fold("b", "c")
	written, err := os.ReadFile(journal.Path(sys))
	must(t, err)
	must(t, os.Truncate(journal.Path(sys), int64(slices.Index(written, '\n')+1)))
	fold()
	fold("d")
	wantSubjects(t, st, "a", "b", "c", "d")
}

func TestRetentionBoundsJournalAndStore(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	configure := func(text string) {
		fixture.At(t, sys.Config).Put(text, "config.toml")
		must(t, Fold(t.Context(), sys, st))
	}
	for _, age := range []int{100, 20, 10, 0} {
		appendAged(t, sys, time.Duration(age)*day, fmt.Sprint(age))
	}
	for _, mistake := range []string{"[audit", "[audit]\nretention = '1 year'", "[audit]\nretension = '365d'"} {
		configure(mistake)
		wantSubjects(t, st, "100", "20", "10", "0")
	}
	configure("")
	wantSubjects(t, st, "20", "10", "0")
	configure("[audit]\nretention = '15d'")
	wantSubjects(t, st, "10", "0")
	wantDays(t, sys, 2)

	fixture.At(t, sys.Config).Put("[audit]\nretention = '5d'", "config.toml")
	must(t, Prune(t.Context(), sys))
	wantSubjects(t, st, "0")
	configure("")
	wantSubjects(t, st, "0")
}

func TestPruningMakesNoStore(t *testing.T) {
	sys := fixture.Empty(t)
	appendAged(t, sys, 91*day, "old")
	appendAged(t, sys, 89*day, "kept")
	must(t, Prune(t.Context(), sys))
	wantDays(t, sys, 1)
	if !sqlite.Absent(sys) {
		t.Error("there is a store")
	}
}

func TestFollowShowsEachNewMatchOnce(t *testing.T) {
	sys := fixture.Empty(t)
	st := open(t, sys)
	for _, command := range []string{"go 1", "go 2", "ls"} {
		appendAged(t, sys, 0, command)
	}
	must(t, Fold(t.Context(), sys, st))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var shown []string
	show := func(e store.Entry) error {
		shown = append(shown, e.Metadata.Subject)
		if len(shown) == 3 {
			stop()
		}
		appendAged(t, sys, 0, "ls")
		appendAged(t, sys, 0, fmt.Sprint("go ", len(shown)+2))
		return nil
	}
	rest, err := Tail(ctx, st, store.Filter{Text: "go", Limit: 1}, show)
	must(t, err)
	err = Follow(ctx, sys, st, rest, show, func(err error) { t.Error(err) })
	if !slices.Equal(shown, []string{"go 2", "go 3", "go 4"}) || !errors.Is(err, context.Canceled) {
		t.Errorf("showed %q, and ended with %v", shown, err)
	}
}
