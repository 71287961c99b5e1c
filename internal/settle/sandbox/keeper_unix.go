//go:build linux || darwin

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stile/stile/internal/settle/sandbox/ports"
	"github.com/stile/stile/internal/sys/procs"
)

// linkFD is where the keeper and the supervisor find the link to the process that started them.
const linkFD = 3

// The requests that the keeper serves.
const (
	readyOp  = "ready"
	listenOp = "listen"
	dialOp   = "dial"
	tableOp  = "table"
	startOp  = "start" // its first file is a link for the news of the program's end
	signalOp = "signal"
	watchOp  = "watch" // its file is a link for the listener of the program's calls
)

// A keeper is the sandbox's first process. It lends the supervisor the sandbox's
// network, starts the program, and ends after the program's last job.
type keeper struct {
	group int // the program's
	ended atomic.Bool
	watch message // the request, if there was one
}

// keep returns when the supervisor has hung up, and takes the sandbox's processes with it.
func keep() error {
	runtime.LockOSThread() // the program's restricted thread must be one that can end
	// A stray pkill is not for the keeper. Unlike ignoring, catching is not inherited.
	signal.Notify(make(chan os.Signal, 1), forwarded()...)
	supervisor, err := openLink(os.NewFile(linkFD, "link"))
	if err := errors.Join(err, procs.AdoptOrphans(), shieldKeeper()); err != nil {
		return err
	}
	var k keeper
	defer k.killAll()
	for {
		request, err := supervisor.receive()
		if err != nil {
			return nil // hanging up is how the supervisor stops a run
		}
		reply, err := k.serve(request)
		if err != nil {
			reply.Error = err.Error()
		}
		_ = supervisor.send(reply) // if it has hung up, the next receive says so
		closeAll(reply.files)
		if request.Op == startOp && err == nil {
			news, _ := openLink(request.files[0]) // the supervisor made it
			go k.reap(news, reply.Status)
		}
	}
}

func (k *keeper) serve(request message) (reply message, err error) {
	switch request.Op {
	case listenOp:
		return lend(net.Listen("tcp", request.Address)) //nolint:noctx // it does not wait
	case dialOp:
		return lend(net.DialTimeout("tcp", request.Address, time.Second)) //nolint:noctx // as above
	case tableOp:
		table, err := ports.OpenTable()
		if err == nil {
			reply.files = []*os.File{table}
		}
		return reply, err
	case startOp:
		return k.start(request)
	case signalOp:
		k.signal(request.Signal)
	case watchOp:
		k.watch = request
	}
	return reply, nil
}

// lend gives up a listener or a connection for the supervisor to use.
func lend(socket io.Closer, err error) (message, error) {
	if err != nil {
		return message{}, err
	}
	file, err := socket.(interface{ File() (*os.File, error) }).File() // both kinds of TCP socket have it
	if err := errors.Join(err, socket.Close()); err != nil {
		return message{}, err
	}
	return message{files: []*os.File{file}}, nil
}

// start restricts a thread of its own, and starts the program from there. So the
// keeper stays out of the program's reach. The reply has a status if nothing could be executed.
func (k *keeper) start(request message) (reply message, err error) {
	files := request.files[1:]
	defer closeAll(files)
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = k.prepareThread(func() error { return restrict(request.Rules, request.Sockets) }); err != nil {
			return
		}
		args := convert[string](request.Args)
		if failure := k.execute(args, convert[string](request.Env), files); failure != nil {
			_, _ = fmt.Fprintf(files[syscall.Stderr], "stile: %q: %v\n", args[0], failure)
			reply.Status = statusNotExecutable
			if errors.Is(failure, exec.ErrNotFound) || errors.Is(failure, fs.ErrNotExist) {
				reply.Status = statusNotFound
			}
		}
	}()
	<-done
	return reply, err
}

func (k *keeper) execute(args, env []string, files []*os.File) error {
	if err := os.Setenv("PATH", getenv(env, "PATH")); err != nil {
		return err
	}
	file, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return errors.Unwrap(err)
	}
	attributes := &os.ProcAttr{Env: env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true}}
	program, err := os.StartProcess(file, args, attributes)
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		program, err = os.StartProcess("/bin/sh", append([]string{"sh", file}, args[1:]...), attributes)
	}
	if err != nil {
		return errors.Unwrap(err)
	}
	k.group = program.Pid
	return nil
}

// reap tells the supervisor when the program ends, and exits after the last of its jobs.
func (k *keeper) reap(news *link, status int) {
	options := 0
	for {
		var ended syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &ended, options, nil)
		switch {
		case errors.Is(err, syscall.ECHILD) && k.group != 0 && syscall.Kill(-k.group, 0) == nil: // macOS lets it adopt none
			k.announce(news, message{Status: status, Jobs: true})
			time.Sleep(time.Second)
		case errors.Is(err, syscall.ECHILD):
			k.announce(news, message{Status: status})
			os.Exit(0)
		case pid == 0:
			k.announce(news, message{Status: status, Jobs: true})
			options = 0
		case pid == k.group && ended.Signaled():
			status, options = 128+int(ended.Signal()), syscall.WNOHANG
		case pid == k.group:
			status, options = ended.ExitStatus(), syscall.WNOHANG
		}
	}
}

func (k *keeper) announce(news *link, end message) {
	if !k.ended.Swap(true) {
		_ = news.send(end) // if the supervisor is gone, the run is being stopped
	}
}

// signal goes to the program's group, as from a terminal, and later to all of its jobs.
func (k *keeper) signal(s syscall.Signal) {
	if k.ended.Load() && signalDescendants(s) > 0 || k.group == 0 {
		return
	}
	_ = syscall.Kill(-k.group, s) // it may just have ended
}

func (k *keeper) killAll() {
	k.signal(syscall.SIGKILL)
	killDescendants()
}

func signalDescendants(s syscall.Signal) int {
	family := procs.Descendants(os.Getpid())
	for _, pid := range family {
		_ = syscall.Kill(pid, s) // it may just have ended
	}
	return len(family)
}

// killDescendants goes on until none is left, since one may be forking.
func killDescendants() {
	for signalDescendants(syscall.SIGKILL) > 0 {
		time.Sleep(time.Millisecond)
	}
}
