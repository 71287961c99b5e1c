//go:build unix

package sandbox

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestRunsSideBySideWriteLayersOfTheirOwn(t *testing.T) {
	sys := fixture.Home(t)
	start := func() (mount, func()) {
		layout := mustLayOut(t, sys)
		layout.addOverlay(sys.Home+"/.cache", cache{})
		release := layout.takeSlot()
		return layout.above(sys.Home + "/.cache"), release
	}
	first, endFirst := start()
	fixture.At(t, first.upper).Put("entry", "tool/a")
	if err := os.Chmod(first.upper+"/tool", 0o500); err != nil {
		t.Fatal(err)
	}
	second, endSecond := start()
	if second.upper == first.upper || !slices.Equal(second.lowers, []string{first.upper}) {
		t.Errorf("the first run has %+v, and the second %+v", first, second)
	}
	endFirst()
	later := time.Now().Add(unusedFor + time.Hour)
	if prune(sys, later); !isDir(first.upper) {
		t.Error("a cache in use was pruned")
	}
	endSecond()
	if prune(sys, time.Now()); !isDir(first.upper) {
		t.Error("a new cache was pruned")
	}
	if prune(sys, later); !isEmpty(projectsFolder(sys)) {
		t.Error("an old cache was kept")
	}
}
