//go:build linux || darwin

package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/settle/sandbox/ports"
	"github.com/stile/stile/internal/settle/sandbox/proxy"
)

// A service helps or watches a sandbox from outside. It is set up before the program starts,
// and may add to the program's environment. It lasts until ctx ends, and then stop is called unless it is nil.
type service func(ctx context.Context, box *Box) (stop func(), err error)

// services are started in this order.
var services = []service{checkLeftovers, watchFiles, register, maskSecrets, watchCalls, offerProxy, serveClients, joinPorts}

// A Box is a sandbox that is up, as its supervisor sees it.
type Box struct {
	Job
	Layout *Layout
	// Keeper is the id of the sandbox's first process, from which all of its others descend.
	Keeper int
	// Isolated says that the sandbox has a network of its own.
	Isolated bool

	backend       backend
	link          *link
	refusals      *refusals
	cancel        context.CancelFunc
	leftJobs      bool // when the program ended
	settings      *proxy.Settings
	proxy         *proxy.Proxy
	proxyListener net.Listener
	bridge        *ports.Bridge
	spare         []net.Listener // for a sandbox that must know the services' ports before it starts
}

// Setenv sets a variable for the program.
func (b *Box) Setenv(name, value string) {
	b.Env = append(slices.DeleteFunc(b.Env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") }), name+"="+value)
}

// Getenv returns a variable of the program's.
func (b *Box) Getenv(name string) string { return getenv(b.Env, name) }

// Listen opens a TCP listener in the sandbox's network.
func (b *Box) Listen(address string) (net.Listener, error) {
	if len(b.spare) > 0 {
		listener := b.spare[0]
		b.spare = b.spare[1:]
		return listener, nil
	}
	return borrow(b.link, message{Op: listenOp, Address: address}, net.FileListener)
}

// Dial connects to a TCP listener in the sandbox's network.
func (b *Box) Dial(address string) (net.Conn, error) {
	return borrow(b.link, message{Op: dialOp, Address: address}, net.FileConn)
}

func borrow[Socket io.Closer](keeper *link, request message, open func(*os.File) (Socket, error)) (socket Socket, err error) {
	reply, err := keeper.call(request)
	if err != nil {
		return socket, err
	}
	defer closeAll(reply.files)
	return open(reply.files[0])
}

// Refuse tells the agent and the user of something that the sandbox has kept the program from.
func (b *Box) Refuse(r Refusal) { b.refusals.add(r) }

// Stop kills the program and its jobs, and says why.
func (b *Box) Stop(why string) {
	b.refusals.say("stopped this command: " + why)
	b.cancel()
}

func (m backend) supervise(ctx context.Context, job Job, layout *Layout) (status int, err error) {
	release, err := addPlaceholders(job.System, layout)
	if err != nil {
		return 0, err
	}
	defer release()
	return m.serve(ctx, job, layout, services)
}

// holdSignals runs a job that has no sandbox under a keeper all the same, which lets its signals be watched.
func holdSignals(ctx context.Context, job Job) (status int, err error) {
	return backend{SharesPIDs: true}.serve(ctx, job, &Layout{}, []service{watchCalls})
}

func (m backend) serve(ctx context.Context, job Job, layout *Layout, services []service) (status int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	box := &Box{Job: job, Layout: layout, backend: m, refusals: newRefusals(job), cancel: cancel}
	defer box.refusals.flush()
	wait, err := m.open(ctx, box)
	if err != nil {
		return 0, err
	}
	var stops []func()
	defer func() {
		cancel()
		wait()
		for _, stop := range slices.Backward(stops) {
			stop()
		}
	}()
	for _, start := range services {
		stop, err := start(ctx, box)
		if err != nil {
			return 0, err
		}
		if stop != nil {
			stops = append(stops, stop)
		}
	}
	return box.runProgram(ctx)
}

// open starts the keeper in the sandbox, until ctx ends. Wait returns once it has gone.
func (m backend) open(ctx context.Context, box *Box) (wait func(), err error) {
	keeper, end, err := newLink()
	if err != nil {
		return nil, err
	}
	box.link = keeper
	context.AfterFunc(ctx, keeper.close)
	var complaint strings.Builder
	cmd := exec.Command(box.System.Binary, Command, keepStep) //nolint:noctx // the keeper ends when its link does
	if !box.SignalsOnly {
		cmd = m.command(box)
	}
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.ExtraFiles = []string{}, box.Dir, &complaint, []*os.File{end}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal
	closeInherited()
	if err := errors.Join(cmd.Start(), end.Close()); err != nil {
		return nil, fmt.Errorf("%w (%w)", errNotStarted, err)
	}
	if _, err := keeper.call(message{Op: readyOp}); err != nil {
		ended := cmd.Wait()
		said, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, fmt.Errorf("%w (%s)", errNotStarted, cmp.Or(said, fmt.Sprint(ended)))
	}
	box.Keeper = cmd.Process.Pid
	if !box.SignalsOnly {
		box.Keeper = m.keeperOf(cmd.Process.Pid)
	}
	return func() { _ = cmd.Wait() }, nil // the program's status came over the link
}

func (b *Box) runProgram(ctx context.Context) (status int, err error) {
	news, end, err := newLink()
	if err != nil {
		return 0, err
	}
	defer news.close()
	_, err = b.link.call(message{Op: startOp, Args: convert[[]byte](b.Args), Env: convert[[]byte](b.Env), Rules: b.Layout.rules(), Sockets: b.sockets(), files: append([]*os.File{end}, b.Files...)})
	if err := errors.Join(err, end.Close()); err != nil {
		return 0, fmt.Errorf("%w (%w)", errNotStarted, err)
	}
	go b.forwardSignals(ctx)
	ended, err := news.receive()
	if err != nil {
		return 128 + int(syscall.SIGKILL), nil // it was started, and then stopped
	}
	if ended.Jobs {
		b.leftJobs = true
		b.SyncPorts()
		b.refusals.detach()
		if b.Detached != nil {
			b.Detached(ended.Status)
		}
		_, _ = io.Copy(io.Discard, news.conn) // until the keeper exits
	}
	return ended.Status, nil
}

func (b *Box) forwardSignals(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-b.Signals:
			number, _ := s.(syscall.Signal)
			_, _ = b.link.call(message{Op: signalOp, Signal: number}) // it may just have ended
		}
	}
}

// closeInherited keeps from the sandbox any file or socket that stile's parent left open.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd") // bubblewrap cannot work without it either
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
