//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/secret"
)

// maskSecrets is the service that keeps secrets out of the program's output as it is
// written, since not every host lets them be masked afterwards.
func maskSecrets(ctx context.Context, box *Box) (stop func(), err error) {
	var relays []*relay
	var masker *secret.Masker
	files := slices.Clone(box.Files)
	for _, fd := range [...]int{syscall.Stdout, syscall.Stderr} {
		switch {
		case !box.masks(files[fd]):
			continue
		case fd == syscall.Stderr && sameFile(box.Files[syscall.Stdout], files[fd]):
			files[fd] = files[syscall.Stdout] // which keeps the two in order
			continue
		case masker == nil:
			masker = box.masker(ctx)
		}
		r, err := startRelay(files[fd], masker)
		if err != nil {
			return nil, err
		}
		files[fd], relays = r.end, append(relays, r)
	}
	box.Files = files
	drain := func() {
		for _, r := range relays {
			r.drain()
		}
	}
	box.onDetach(drain)
	return drain, nil
}

// masks reports whether what the program writes to a file is masked. A file that a person's shell has
// opened for it may be for data. A terminal is worth more than masking, unless the program has real secrets.
func (b *Box) masks(file *os.File) bool {
	granted := len(b.Granted(effect.SecretGrant)) > 0
	if b.Session != "" {
		return granted || b.Hold == policy.HoldJail || !term.IsTerminal(int(file.Fd()))
	}
	info, err := file.Stat()
	return granted && (err != nil || !info.Mode().IsRegular())
}

// masker knows the secret values whether or not the program can read their files.
func (b *Box) masker(ctx context.Context) *secret.Masker {
	files := b.Layout.secrets
	s, _ := session.Peek(b.System, b.Session, b.Dir) // it has a workspace all the same
	if b.Hold == policy.HoldJail {                   // whose layout is made with no search
		files = s.SecretFiles(ctx)
	}
	return s.MaskerOf(ctx, secret.Known(files, os.Environ(), b.grantsSecret), loss.Printers(strings.Join(b.Args, " ")))
}

// A relay is a pipe that leads to one of the program's outputs through a masker.
type relay struct {
	in, end, out *os.File
	conn         syscall.RawConn // of in, which never blocks

	mu     sync.Mutex
	stream *secret.Stream
	buffer [64 << 10]byte
}

func startRelay(to *os.File, masker *secret.Masker) (*relay, error) {
	own, err := syscall.Dup(int(to.Fd())) // the job's is closed when the program ends
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(own)
	r := &relay{out: os.NewFile(uintptr(own), "output")}
	r.stream = masker.Stream(r.out)
	if r.in, r.end, err = os.Pipe(); err != nil {
		return nil, err
	}
	// Go's pipes never block, and a program would lose its output when this one is full.
	if err = syscall.SetNonblock(int(r.end.Fd()), false); err != nil {
		return nil, err
	}
	if r.conn, err = r.in.SyscallConn(); err != nil {
		return nil, err
	}
	go r.run()
	return r, nil
}

// run ends when the last writer has left or the reader has, and passes that on.
func (r *relay) run() {
	_ = r.conn.Read(func(fd uintptr) (done bool) { // it has no deadline
		var err error
		for err == nil {
			_, err = r.pass(fd)
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	r.flush()
	closeAll([]*os.File{r.in, r.out})
}

// pass moves one piece from the pipe to the output.
func (r *relay) pass(fd uintptr) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch n, err := syscall.Read(int(fd), r.buffer[:]); {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	default:
		return r.stream.Write(r.buffer[:n])
	}
}

func (r *relay) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.stream.Flush() // the reader may have left
}

// drain returns once all that the program has written is out, however much its jobs go on writing.
func (r *relay) drain() {
	const largestPipe = 1 << 20
	closeAll([]*os.File{r.end})
	_ = r.conn.Control(func(fd uintptr) { // which fails if the relay is over
		for total := 0; total < largestPipe; {
			n, err := r.pass(fd)
			if total += n; err != nil {
				return
			}
		}
	})
	r.flush()
}

// onDetach adds to what is done when the program ends and leaves jobs running.
func (b *Box) onDetach(do func()) {
	if then := b.Detached; then != nil {
		b.Detached = func(status int) {
			do()
			then(status)
		}
	}
}

func sameFile(a, b *os.File) bool {
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}
