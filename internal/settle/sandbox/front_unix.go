//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/stile/stile/internal/sys/procs"
)

// maxReport bounds what a program may write to descriptor 3.
const maxReport = 1 << 16

// Front runs a program under a supervisor, which is the command line that calls [Supervise],
// and returns as soon as the program ends. If the front is killed first, so is the program.
// What the program writes to descriptor 3 is copied to report, unless that is nil.
func Front(supervisor, program []string, report *os.File) (status int, err error) {
	l, end, err := newLink()
	if err != nil {
		return 0, err
	}
	defer l.close()
	signals := catchSignals()
	defer signal.Stop(signals)
	files := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	if report != nil {
		// The shell reads a pipe until the last job has closed it, so the program gets a file.
		spool, err := spool()
		if err != nil {
			return 0, err
		}
		defer io.Copy(report, io.NewSectionReader(spool, 0, maxReport)) //nolint:errcheck // the reader may be gone
		files = append(files, spool)
	}
	cmd := exec.Command(supervisor[0], supervisor[1:]...) //nolint:noctx // it must outlive this process
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{end}, &syscall.SysProcAttr{Setsid: true}
	closeInherited()
	// The program goes over the link: in the supervisor's arguments, `pkill -f` would match it.
	if err := errors.Join(cmd.Start(), end.Close(), l.send(message{Args: convert[[]byte](program), files: files})); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			number, _ := s.(syscall.Signal)
			_ = l.send(message{Signal: number}) // it may just have ended
		}
	}()
	ended, err := l.receive()
	switch {
	case err != nil:
		return 128 + int(syscall.SIGKILL), nil // the supervisor was killed, and the program with it
	case ended.Error != "":
		return 0, errors.New(ended.Error)
	}
	return ended.Status, nil
}

// spool returns a file that has no name.
func spool() (*os.File, error) {
	file, err := os.CreateTemp("", "stile-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// Supervise runs the program of the [Front] that started this process, in the job that prepare returns.
func Supervise(ctx context.Context, prepare func() (Job, error)) error {
	front, err := openLink(os.NewFile(linkFD, "link"))
	if err != nil {
		return err
	}
	signals := catchSignals() // to the outside, this is the process that listens on the jobs' ports
	request, err := front.receive()
	if err := errors.Join(err, procs.AdoptOrphans()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waiting, hangUp := context.WithCancel(ctx)
	defer hangUp()
	detach := context.AfterFunc(waiting, cancel)
	go func() {
		defer hangUp()
		for m, err := front.receive(); err == nil; m, err = front.receive() {
			signals <- m.Signal
		}
	}()
	var end message
	job, err := prepare()
	if err == nil {
		job.Args, job.Files, job.Signals = convert[string](request.Args), request.files, signals
		job.Detached = func(status int) {
			detach()
			closeAll(request.files)
			_ = front.send(message{Status: status}) // it may have been killed
		}
		end.Status, err = Run(ctx, job)
	}
	if err != nil {
		end.Error = err.Error()
	}
	closeAll(request.files)
	_ = front.send(end) // it may have left long ago
	// If the keeper was killed, its jobs are now this process's children.
	killDescendants()
	return nil
}

// catchSignals holds the signals that are meant for the program until it has started.
func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, forwarded()...)
	return signals
}

// forwarded leaves out a signal that is ignored, as under nohup.
func forwarded() []os.Signal {
	all := []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH}
	return slices.DeleteFunc(all, signal.Ignored)
}
