//go:build linux || darwin

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/testkit/fixture"
)

// Each lap copies a repository of 100,000 files of 1 KB in three ways, taking
// turns to go first. Disk is the fall in free space, which counts shared blocks
// once, so it needs an idle machine. TMPDIR chooses the file system.
func BenchmarkWorkspaceNew(b *testing.B) {
	r := newRace(b)
	top := r.home + "/project"
	project := fixture.At(b, top)
	for i := range 100_000 {
		project.Put(strings.Repeat(fmt.Sprintf("line %10d\n", i), 64), fmt.Sprintf("packages/p%d/d%d/f%d.go", i/500, i/20, i))
	}
	project.Git("add", "packages")
	project.Git("-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "-m", "Grow")
	project.Git("gc", "--quiet")
	project.Git("status")

	ways := []struct {
		name             string
		args             []string // the name of the copy follows
		times, megabytes []float64
	}{
		{name: "new", args: []string{r.scratch + "/stile", "workspace", "new", "--cwd", top}},
		{name: "git-clone", args: []string{"git", "clone", "--quiet", top}},
		{name: "cp-a", args: []string{"cp", "-a", top}},
	}
	for lap := 0; b.Loop(); lap++ {
		for turn := range ways {
			way := &ways[(lap+turn)%len(ways)]
			copying := exec.Command(way.args[0], append(way.args[1:], fmt.Sprint(way.name, lap))...)
			copying.Dir, copying.Stderr = r.home, os.Stderr
			free, start := freeMegabytes(b, top), time.Now()
			must(b, copying.Run())
			way.times = append(way.times, time.Since(start).Seconds())
			way.megabytes = append(way.megabytes, free-freeMegabytes(b, top))
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, way := range ways {
		b.ReportMetric(middle(way.times), way.name+"-s")
		b.ReportMetric(middle(way.megabytes), way.name+"-MB")
	}
}

func middle(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func freeMegabytes(b *testing.B, dir string) float64 {
	b.Helper()
	syscall.Sync()
	var disk unix.Statfs_t
	must(b, unix.Statfs(dir, &disk))
	return float64(disk.Bfree) * float64(disk.Bsize) / 1e6
}
