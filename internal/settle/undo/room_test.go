package undo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/check/loss"
)

// omits saves the whole workspace, and checks which paths are left out.
func (p *project) omits(ctx context.Context, want ...string) Saved {
	p.tb.Helper()
	saved, err := p.Save(ctx, p.workspace(), loss.Stake{Scopes: loss.Everything(p.workspace())}, "a script")
	p.must(err)
	var got []string
	for _, o := range saved.Omitted {
		got = append(got, strings.TrimPrefix(o.Path, p.top+"/"))
	}
	if !slices.Equal(got, want) {
		p.tb.Errorf("omitted %q, want %q", got, want)
	}
	return saved
}

func bulk(kilobytes, version int) string {
	return strings.Repeat(fmt.Sprintf("%4d", version), kilobytes<<8)
}

func TestWhatIsTooLargeIsOmittedAndNamedOnceItChanges(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	p.Put(bulk(600, 0), "data/big.csv")
	for i := range 20 {
		p.Put(bulk(100, i), fmt.Sprintf("data/frames/%d.raw", i))
	}
	p.Put("small", "a", "data/README")
	p.overwrite(p.top+"/a", "a tick later than the rest", time.Now())
	id := p.omits(t.Context(), "data/big.csv", "data/frames").ID
	p.remove("a", "data/README")
	if p.restore(id); !exists(p.top + "/data/README") {
		t.Error("the small file beside the large one did not come back")
	}
	p.Put("changed", "data/big.csv")
	p.remove("data/frames/7.raw")
	if gaps := p.plan(id).Gaps; len(gaps) != 2 || !strings.Contains(gaps[0], "big.csv") || !strings.Contains(gaps[1], "frames") {
		t.Errorf("the gaps are %q", gaps)
	}
}

func TestACrowdedFolderIsOmittedWhole(t *testing.T) {
	p := emptyProject(t)
	p.Put("small", "data/README", "data/raw/0")
	for i := range maxFiles(loss.Stake{Scopes: loss.Everything(p.workspace())}) {
		p.must(os.Link(p.top+"/data/raw/0", fmt.Sprint(p.top, "/data/raw/", i, ".txt")))
	}
	saved := p.omits(t.Context(), "data/raw")
	if !errors.Is(saved.Omitted[0].Cause, loss.ErrCrowded) || p.point(saved.ID).Files != 1 {
		t.Errorf("got %+v", saved)
	}
}

func TestWhatThereIsNoTimeForIsOmitted(t *testing.T) {
	p := emptyProject(t)
	for i := range maxOmissions + 1 {
		p.Put("text", fmt.Sprint("data/", i))
	}
	ctx, cancel := context.WithTimeout(t.Context(), maxTime-copyTime)
	defer cancel()
	if saved := p.omits(ctx, "data"); !errors.Is(saved.Omitted[0].Cause, errTooSlow) {
		t.Errorf("got %+v", saved)
	}
}

func TestARestoreNamesToolOutputThatIsGone(t *testing.T) {
	p := busyProject(t)
	id := p.saveBefore("git clean -fdx")
	p.remove("node_modules")
	if got := p.plan(id).Disposed; !slices.Equal(got, []string{p.top + "/node_modules"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheOldestPointsMakeRoom(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	var ids []string
	for i := range 30 {
		p.Put(bulk(100, i), "data")
		ids = append(ids, p.saveAll())
		if p.stored() > p.limits.MaxSize+2*onDisk(0) { // the lock and the ledger
			t.Fatalf("%d bytes are stored after save %d", p.stored(), i)
		}
	}
	if _, err := p.Find(ids[0]); err == nil {
		t.Error("the oldest point is still there")
	}
	p.restore(ids[26])
	if data, _ := os.ReadFile(p.top + "/data"); !strings.HasPrefix(string(data), "  26") {
		t.Errorf("restored %.8q", data)
	}
}

func TestASmallFileOutlivesTheLargeOneBesideIt(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	p.Put("only copy", "notes.md")
	p.Put(bulk(400, 0), "data")
	first := p.saveAll()
	p.remove("notes.md")
	for i := range 6 {
		p.Put(bulk(400, i+1), "data")
		p.saveAll()
	}
	plan, _, err := p.Restore(t.Context(), p.point(first), nil)
	if p.must(err); !exists(p.top+"/notes.md") || len(plan.Gaps) != 1 || !strings.Contains(plan.Gaps[0], "data") {
		t.Errorf("the restore did %+v", plan)
	}
}

func TestOneProjectTakesNoPointOfAnother(t *testing.T) {
	quiet := emptyProject(t)
	quiet.limits.MaxSize = 1 << 20
	quiet.Put(bulk(400, -1), "thesis")
	want, id := quiet.files(), quiet.saveAll()
	busy := quiet.beside("busy")
	busy.limits.MaxAge = time.Minute
	for i := range 8 {
		busy.travel(time.Minute / 2)
		busy.Put(bulk(250, i), "data")
		if busy.omits(t.Context()); busy.stored() > busy.limits.MaxSize+2*onDisk(0) {
			t.Fatalf("%d bytes are stored after save %d", busy.stored(), i)
		}
	}
	quiet.remove("thesis")
	quiet.restore(id)
	quiet.same(quiet.files(), want)
}

func TestOldPointsExpireButNotWhatNewOnesShare(t *testing.T) {
	p := emptyProject(t)
	p.Put("shared", "a")
	p.Put("only then", "b")
	old := p.saveAll()
	p.remove("b")
	p.travel(p.limits.MaxAge + time.Hour)
	want, id := p.files(), p.saveAll()
	if _, err := p.Find(old); err == nil || p.has(hashOf("only then\n")) {
		t.Error("the old point or its content is still there")
	}
	p.remove("a")
	p.restore(id)
	p.same(p.files(), want)
}

func TestAJumpOfTheClockDropsNothingAndKeepsTheOrder(t *testing.T) {
	const year = 365 * 24 * time.Hour
	p := emptyProject(t)
	for i, jump := range []time.Duration{0, year, -2 * year, year} {
		p.setClock(jump)
		p.Put(fmt.Sprint(i), "a")
		if i == 3 {
			p.must(os.Remove(p.path("ledger"))) // as after a crash
		}
		id := p.saveAll()
		if last, err := p.Last(p.top); err != nil || last.ID != id || p.count("points") != i+1 {
			t.Errorf("after save %d of %d points the last is %s, not %s (%v)", i, p.count("points"), last.ID, id, err)
		}
	}
}
