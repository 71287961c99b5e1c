package undo

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stile/stile/internal/sys/paths"
)

// victimsTask makes the test binary a process to kill. It is "save", or the id to restore.
const victimsTask = "STILE_TEST_VICTIM"

const manyFiles = 400

func TestVictim(t *testing.T) {
	task := os.Getenv(victimsTask)
	if task == "" {
		t.Skip("only other tests start it")
	}
	sys, err := paths.Current()
	p := projectIn(t, sys)
	if p.must(err); task == "save" {
		p.saveAll()
	} else {
		p.restore(task)
	}
}

// killWhen kills the task as soon as it has got so far, and reports whether it was still running.
func (p *project) killWhen(task string, reached func() bool) bool {
	p.tb.Helper()
	victim := exec.CommandContext(p.tb.Context(), os.Args[0], "-test.run=^TestVictim$")
	victim.Env = append(os.Environ(), victimsTask+"="+task)
	p.must(victim.Start())
	ended := make(chan error, 1)
	go func() { ended <- victim.Wait() }()
	for len(ended) == 0 && !reached() { //nolint:revive // a pause would miss the moment
	}
	_ = victim.Process.Kill() // it may have ended
	if err := <-ended; victim.ProcessState.Exited() {
		p.must(err)
	}
	return !victim.ProcessState.Exited()
}

func (p *project) fill(edition string) {
	for i := range manyFiles {
		p.Put(strings.Repeat(fmt.Sprint(edition, i), 2000), fmt.Sprintf("data/%03d", i))
	}
}

func TestAKilledSaveLosesNothing(t *testing.T) {
	p := emptyProject(t)
	p.fill("first")
	first, id := p.files(), p.saveAll()
	p.fill("second")
	second, stored, killed := p.files(), p.count("objects"), false
	for _, more := range []int{1, manyFiles / 2, manyFiles} {
		killed = p.killWhen("save", func() bool { return p.count("objects") >= stored+more }) || killed
		if _, readErrs := p.Points(); len(readErrs) > 0 {
			t.Errorf("after %d objects: %v", more, readErrs)
		}
	}
	if !killed {
		t.Fatal("no save was cut short")
	}
	p.same(p.files(), second)
	next := p.saveAll()
	l, err := p.ledger(t.Context())
	p.must(err)
	if counted := l.Sizes[p.point(id).project()]; counted < p.stored()-2*onDisk(0) {
		t.Errorf("the ledger counts %d bytes of %d", counted, p.stored())
	}
	p.restore(id)
	p.same(p.files(), first)
	p.restore(next)
	p.same(p.files(), second)
}

func TestAKilledRestoreLosesNothing(t *testing.T) {
	p := emptyProject(t)
	p.fill("first")
	first, id := p.files(), p.saveAll()
	p.fill("second")
	second, stored := p.files(), p.count("objects")

	p.killWhen(id, func() bool { return p.count("objects") > stored })
	begun := func() bool {
		data, _ := os.ReadFile(p.top + "/data/010")
		return strings.HasPrefix(string(data), "first")
	}
	if !p.killWhen(id, begun) {
		t.Fatal("the restore was not cut short")
	}
	for name, now := range p.files() {
		if now != first[name] && now != second[name] && name != "data/"+temporaryName {
			t.Errorf("%s is neither as it was nor as it is to be", name)
		}
	}
	points, _ := p.Points()
	p.restore(id)
	p.same(p.files(), first)
	p.restore(points[0].ID)
	p.same(p.files(), second)
}
