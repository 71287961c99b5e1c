//go:build linux || darwin

package sandbox

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/settle/sandbox/watch"
	"github.com/stile/stile/internal/state/jobs"
	"github.com/stile/stile/internal/sys/procs"
)

// register is the service that makes the run's processes the session's own.
func register(_ context.Context, box *Box) (stop func(), err error) {
	forget, err := jobs.Register(box.System, box.Session, box.Keeper)
	if err != nil {
		return nil, nil //nolint:nilerr // then they count as a stranger's
	}
	return func() {
		if !box.leftJobs { // or else the agent may still hold their ids
			forget()
		}
	}, nil
}

// deliver carries out a signal to the session's other jobs, which the kernel would refuse, and refuses one to anybody else.
func (b *Box) deliver(s watch.Signal) watch.Answer {
	targets := []int{s.To}
	switch {
	case s.To == 0, s.To == -1 && !b.SignalsOnly:
		return watch.Proceed
	case s.To < 0:
		targets = procs.Group(-s.To)
	}
	answer := watch.Answer(syscall.ESRCH)
	if len(targets) == 0 && !b.SignalsOnly { // it may have members that wait to be reaped
		answer = watch.Proceed
	}
	for _, pid := range targets {
		// A group lies within one run.
		if answer = b.deliverTo(pid, s); answer == watch.Proceed || answer == watch.Answer(syscall.EPERM) {
			break
		}
	}
	if answer == watch.Done && s.Number != 0 && b.bridge != nil {
		b.bridge.Settle() // the program may be about to take the port of the server that it has stopped
	}
	return answer
}

func (b *Box) deliverTo(pid int, s watch.Signal) watch.Answer {
	lineage := procs.Lineage(pid)
	// A search of command lines also finds the shells that hold the call's text.
	searches := procs.Name(s.From) == "pkill"
	switch {
	case slices.Index(lineage, b.Keeper) > 0 && searches && slices.Contains(procs.Lineage(s.From), pid):
		return watch.Done
	case slices.Index(lineage, b.Keeper) > 0:
		return watch.Proceed
	}
	runs := append(jobs.Runs(b.System, b.Session), jobs.Run{Supervisor: os.Getpid(), Keeper: b.Keeper})
	for _, run := range runs {
		standsFor := pid == run.Supervisor || b.launches(pid, run)
		switch {
		case slices.Index(lineage, run.Keeper) > 0:
			return send(run, pid, s.Number)
		case standsFor && !searches:
			for _, job := range b.meantBy(pid, run) {
				send(run, job, s.Number)
			}
			return watch.Done
		case standsFor, slices.Contains(lineage, run.Supervisor): // what guards a run is never signalled, and ends with it
			return watch.Done
		}
	}
	if run, job, ok := knownInside(runs, pid); ok {
		return send(run, job, s.Number)
	}
	switch {
	case len(lineage) == 0 && b.SignalsOnly:
		return watch.Answer(syscall.ESRCH)
	case len(lineage) == 0:
		return watch.Proceed
	case s.Number == 0:
		return watch.Done
	}
	b.Refuse(Refusal{What: fmt.Sprintf("a signal to process %d (%s), which is not one of this session's confined jobs", pid, procs.Name(pid))})
	return watch.Answer(syscall.EPERM)
}

// meantBy returns the processes for which a run's supervisor or launcher stands.
// To the outside, the supervisor is what listens on the ports of the run's servers.
func (b *Box) meantBy(pid int, run jobs.Run) []int {
	all := procs.Descendants(run.Keeper)
	if pid == run.Supervisor {
		if servers := procs.Listening(all); len(servers) > 0 {
			return servers
		}
	}
	if run.Keeper == b.Keeper {
		return nil
	}
	return all
}

// launches reports whether a process is the run's front, or a shell that waits for that.
func (b *Box) launches(pid int, run jobs.Run) bool {
	return slices.Contains(procs.Lineage(run.Supervisor), pid) &&
		strings.Contains(strings.ReplaceAll(procs.CommandLine(pid), "'", ""), path.Base(b.System.Binary)+" run --session=")
}

// knownInside finds the one job that has the id in a sandbox with process ids of its own.
func knownInside(runs []jobs.Run, id int) (in jobs.Run, pid int, ok bool) {
	count := 0
	for _, run := range runs {
		if procs.InnerID(run.Keeper) == run.Keeper {
			continue
		}
		for _, job := range procs.Descendants(run.Keeper) {
			if procs.InnerID(job) == id {
				in, pid, count = run, job, count+1
			}
		}
	}
	return in, pid, count == 1
}

// send takes hold of the process before it looks whose it is, since an id can pass to another.
func send(run jobs.Run, pid int, number syscall.Signal) watch.Answer {
	process, _ := os.FindProcess(pid) // which cannot fail on Unix
	defer process.Release()           //nolint:errcheck // it only frees a handle
	lineage := procs.Lineage(pid)
	if !slices.Contains(lineage, run.Keeper) || !slices.Contains(lineage, run.Supervisor) || process.Signal(number) != nil {
		return watch.Answer(syscall.ESRCH)
	}
	return watch.Done
}
