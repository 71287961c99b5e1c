package sandbox

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/display"
)

// A Refusal is something that the sandbox kept a program from.
type Refusal struct {
	// What completes "the sandbox refused …", as in "a connection to port 5432".
	What string
	// Grant would allow it. It is zero if none can.
	Grant effect.Grant
}

const (
	// maxRefusals keeps a program that tries without end from filling its output.
	maxRefusals = 8
	// gatherFor is how long the refusals of a program that goes on running wait for others.
	gatherFor = 2 * time.Second
)

// refusals reports on the program's own stderr, where the agent and the user both
// look, whatever the exit status. Once the call has ended, its jobs' go to the session.
type refusals struct {
	job Job

	mu       sync.Mutex
	detached bool
	all      []Refusal
	told     int
}

func newRefusals(job Job) *refusals { return &refusals{job: job} }

func (r *refusals) add(refusal Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	repeats := func(old Refusal) bool { return old == refusal || !old.Grant.IsZero() && old.Grant == refusal.Grant }
	if len(r.all) < maxRefusals && !slices.ContainsFunc(r.all, repeats) {
		r.all = append(r.all, refusal)
		time.AfterFunc(gatherFor, r.flush)
	}
}

func (r *refusals) flush() {
	r.mu.Lock()
	var what []string
	for _, refusal := range r.all[r.told:] {
		what = append(what, refusal.What)
	}
	var grants []effect.Grant
	for _, refusal := range r.all {
		if !refusal.Grant.IsZero() {
			grants = append(grants, refusal.Grant)
		}
	}
	r.told = len(r.all)
	r.mu.Unlock()
	if len(what) == 0 {
		return
	}
	request := effect.Unconfined
	if len(grants) > 0 {
		request = effect.GrantComment(grants)
	}
	r.say("refused " + strings.Join(what, ", and ") + ". If the command needs that, send it again with the last line `" + request + "`, which asks the user.")
}

func (r *refusals) detach() {
	r.flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detached = true
}

// say completes "stile's sandbox …". A report that cannot be written is lost.
func (r *refusals) say(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	line := launch.ReportMark + display.Line(text) + "\n"
	if !r.detached {
		_, _ = io.WriteString(r.job.Files[2], line)
	} else if file, err := os.OpenFile(launch.NewsFile(r.job.System, r.job.Session), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = fmt.Fprintf(file, "About a job of `%s`: %s", display.Line(display.Clip(r.job.Args[len(r.job.Args)-1], 80)), line)
		_ = file.Close()
	}
}
