//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stile/stile/internal/sys/textfile"
)

// A channel carries one command's request, streams and status. It is TCP because programs
// close the descriptors that they inherit, and older kernels leave the sandbox no Unix sockets.
type channel struct {
	net.Conn
	sending sync.Mutex
}

// The kinds of frame.
const (
	helloFrame   = iota // a token, and then in a callback its id
	requestFrame        // a request, as JSON
	declineFrame        // the command is to run inside
	startedFrame        // it runs, and may be sent its input
	stdinFrame          // empty at the end of the input
	stdoutFrame
	stderrFrame
	callbackFrame // the id under which git waits for a command to be run inside
	messageFrame  // the commit message, as a hook has left it
	exitFrame     // the status, as one byte
)

const (
	maxFrame      = 8 << 20
	statusUnknown = 125
)

// A request is a command for the other side to run.
type request struct {
	Args, Env []string
	Dir       string
	// Input says that the command gets standard input, and Merged that its two outputs are one.
	Input, Merged bool
	// Shell says that the first argument is shell text, and not a program.
	Shell bool
	// Message is the content of the file that a hook's first argument names, which is read-only inside.
	Message *[]byte
}

// spelled lets texts that are not UTF-8 through JSON.
func (r request) spelled(spell func(string) string) request {
	r.Args, r.Env, r.Dir = textfile.Each(spell, r.Args), textfile.Each(spell, r.Env), spell(r.Dir)
	return r
}

func dial(address, hello string) (*channel, error) {
	conn, err := net.DialTimeout("tcp", address, 5*time.Second) //nolint:noctx // it has a time limit
	if err != nil {
		return nil, err
	}
	c := &channel{Conn: conn}
	return c, c.send(helloFrame, []byte(hello))
}

func (c *channel) send(kind byte, data []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.Write(append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(data))), data...))
	return err
}

func (c *channel) receive() (kind byte, data []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(c, head[:]); err != nil {
		return 0, nil, err
	}
	size := int64(binary.BigEndian.Uint32(head[1:]))
	data, err = io.ReadAll(io.LimitReader(c, min(size, maxFrame)))
	if int64(len(data)) < size {
		err = cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return head[0], data, err
}

func (c *channel) receiveRequest() (r request, err error) {
	_, data, err := c.receive()
	if err = cmp.Or(err, json.Unmarshal(data, &r)); err == nil && len(r.Args) == 0 {
		err = errors.New("the request names no program")
	}
	return r.spelled(textfile.Unescape), err
}

// errDeclined says that the other side leaves a command to this one.
var errDeclined = errors.New("declined")

// ask has the other side run a command on this process's streams. It hands any other frame to other.
func (c *channel) ask(r request, other func(kind byte, data []byte)) (status int, err error) {
	out, _ := os.Stdout.Stat() // a closed stream is the same as no other
	diagnostics, _ := os.Stderr.Stat()
	r.Merged = os.SameFile(out, diagnostics)
	body, err := json.Marshal(r.spelled(textfile.Escape))
	if err := cmp.Or(err, c.send(requestFrame, body)); err != nil {
		return statusUnknown, err
	}
	for {
		kind, data, err := c.receive()
		switch {
		case err != nil:
			return statusUnknown, fmt.Errorf("the other side of the sandbox has gone: %w", err)
		case kind == declineFrame:
			return statusUnknown, errDeclined
		case kind == exitFrame && len(data) == 1:
			return int(data[0]), nil
		case kind == startedFrame && r.Input:
			go func() {
				c.pump(stdinFrame, os.Stdin, new(atomic.Bool))
				_ = c.send(stdinFrame, nil) // the command may have ended
			}()
		case kind == stdoutFrame:
			_, err = os.Stdout.Write(data)
		case kind == stderrFrame:
			_, _ = os.Stderr.Write(data) // there is nowhere to say so
		default:
			other(kind, data)
		}
		if err != nil {
			return statusUnknown, err
		}
	}
}

// linger is how long an ended command's output is waited for, since a daemon that it started may hold the pipe.
const linger = 300 * time.Millisecond

func (c *channel) pump(kind byte, from *os.File, ended *atomic.Bool) {
	buffer := make([]byte, 32<<10)
	for {
		if ended.Load() {
			_ = from.SetReadDeadline(time.Now().Add(linger)) // a pipe always takes one
		}
		n, err := from.Read(buffer)
		if n > 0 && c.send(kind, buffer[:n]) != nil || err != nil {
			return
		}
	}
}

// run runs a command on the streams of the side that asked, and ends it if that hangs up.
func (c *channel) run(ctx context.Context, r request, cmd *exec.Cmd) (status byte) {
	stdout, outEnd, outErr := os.Pipe()
	stderr, errEnd, errErr := os.Pipe()
	defer closeAll(stdout, stderr)
	cmd.Stdout, cmd.Stderr = outEnd, errEnd
	if r.Merged {
		cmd.Stderr = outEnd
	}
	stdin, err := cmd.StdinPipe()
	if err = errors.Join(err, outErr, errErr); err == nil {
		err = cmd.Start()
	}
	if closeAll(outEnd, errEnd); err != nil {
		_ = c.send(stderrFrame, fmt.Appendf(nil, "stile: %v\n", err)) // the status says it too
		return statusUnknown
	}
	_ = c.send(startedFrame, nil) // if the other side has gone, receiving says so
	if !r.Input {
		closeAll(stdin)
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	defer context.AfterFunc(ctx, func() { terminate(cmd) })()
	go func() {
		defer hangUp()
		for _, data, err := c.receive(); err == nil; _, data, err = c.receive() {
			if _, err := stdin.Write(data); err != nil || len(data) == 0 {
				closeAll(stdin)
			}
		}
	}()
	var (
		pumps sync.WaitGroup
		ended atomic.Bool
	)
	pumps.Go(func() { c.pump(stdoutFrame, stdout, &ended) })
	pumps.Go(func() { c.pump(stderrFrame, stderr, &ended) })
	_ = cmd.Wait() // the state has the status
	ended.Store(true)
	_, _ = stdout.SetReadDeadline(time.Now().Add(linger)), stderr.SetReadDeadline(time.Now().Add(linger))
	pumps.Wait()
	if state, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && state.Signaled() {
		return 128 + byte(state.Signal())
	}
	return byte(cmd.ProcessState.ExitCode())
}

// finish sends the status, and waits for the other side to hang up: closing with input unread would reset the connection.
func (c *channel) finish(status byte) {
	if c.send(exitFrame, []byte{status}) == nil {
		_, _ = io.Copy(io.Discard, c)
	}
}

// terminate leaves git the time to remove its locks.
func terminate(cmd *exec.Cmd) {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setsid {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // it may just have ended
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	time.AfterFunc(2*time.Second, func() { _ = cmd.Process.Kill() })
}

func closeAll(files ...io.Closer) {
	for _, file := range files {
		_ = file.Close() // nothing is buffered
	}
}
