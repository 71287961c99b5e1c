package ports

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// period is how long a port may go unnoticed.
	period = 40 * time.Millisecond
	// maxForwards keeps confined code from taking all of the machine's ports.
	maxForwards = 256
	// firstUnprivileged is the lowest port on which a sandbox may listen.
	firstUnprivileged = 1024
)

// Sandbox is a network of its own.
type Sandbox interface {
	Listen(address string) (net.Listener, error)
	Dial(address string) (net.Conn, error)
}

// Policy decides what crosses a [Bridge].
type Policy interface {
	// MayOpen reports whether a port of the sandbox may be opened on the machine.
	MayOpen(port uint16) bool
	// Reach takes over a connection to the machine's listeners on a port. Pass sends it on to them.
	Reach(conn net.Conn, port uint16, listeners []Listener, pass func())
}

// A Bridge makes two loopbacks look like one. Each port that listens in the sandbox is forwarded
// from the machine. Each of the machine's is mirrored in the sandbox, where it is then in use too.
type Bridge struct {
	sandbox         Sandbox
	policy          Policy
	inside, outside *os.File // their tables
	// lent are the listeners that stile itself has in the sandbox.
	lent Listeners
	// sending counts the connections that may still hold data from the sandbox.
	sending atomic.Int64

	mu                sync.Mutex
	servers, machine  Listeners
	forwards, mirrors map[uint16][]net.Listener
}

// Join keeps the ports in step until ctx ends. The sandbox's table is from [OpenTable], and its program has not yet started.
func Join(ctx context.Context, sandbox Sandbox, table *os.File, policy Policy) (*Bridge, error) {
	lent, err := read(table)
	if err != nil {
		return nil, err
	}
	outside, err := OpenTable()
	if err != nil {
		return nil, err
	}
	b := &Bridge{
		sandbox: sandbox, policy: policy, inside: table, outside: outside, lent: lent,
		forwards: map[uint16][]net.Listener{}, mirrors: map[uint16][]net.Listener{},
	}
	b.Sync()
	go func() {
		for tick := time.Tick(period); ctx.Err() == nil; {
			<-tick
			b.Sync()
		}
	}()
	return b, nil
}

// Sync brings the ports in step now.
func (b *Bridge) Sync() {
	b.mu.Lock()
	defer b.mu.Unlock()
	servers, insideErr := read(b.inside)
	machine, outsideErr := read(b.outside)
	if insideErr != nil || outsideErr != nil {
		return
	}
	maps.DeleteFunc(servers, func(port uint16, _ []Listener) bool { return b.mirrors[port] != nil || b.lent[port] != nil })
	maps.DeleteFunc(machine, func(port uint16, _ []Listener) bool { return b.forwards[port] != nil })
	b.servers, b.machine = servers, machine
	closeAllBut(b.forwards, servers)
	closeAllBut(b.mirrors, machine)
	// A port is shared with nobody, or ::1 could take the clients of a server on 127.0.0.1.
	for port := range servers {
		if b.forwards[port] == nil && len(b.forwards) < maxForwards && b.policy.MayOpen(port) && machine[port] == nil {
			b.forward(port)
		}
	}
	for port := range machine {
		if b.mirrors[port] == nil && servers[port] == nil && b.lent[port] == nil && port >= firstUnprivileged {
			b.mirror(port)
		}
	}
}

// Settle is Sync, after the time that another sandbox's bridge needs to give up a port.
func (b *Bridge) Settle() {
	time.Sleep(2 * period)
	b.Sync()
}

// Serves reports whether the sandbox's own program listens on a port now.
func (b *Bridge) Serves(port uint16) bool {
	b.Sync()
	return b.at(&b.servers, port) != nil
}

// Close frees the ports, and gives what the sandbox has sent a moment to arrive.
func (b *Bridge) Close() {
	b.mu.Lock()
	_, _ = b.inside.Close(), b.outside.Close() // so that Sync does nothing more
	closeAllBut(b.forwards, nil)
	closeAllBut(b.mirrors, nil)
	b.mu.Unlock()
	for deadline := time.Now().Add(2 * time.Second); b.sending.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func closeAllBut(open map[uint16][]net.Listener, wanted Listeners) {
	for port, listeners := range open {
		if wanted[port] == nil {
			for _, l := range listeners {
				_ = l.Close() // it holds no data
			}
			delete(open, port)
		}
	}
}

// forward opens a port on the machine's loopback. If it cannot, the next Sync tries again.
func (b *Bridge) forward(port uint16) {
	for _, host := range [...]string{"127.0.0.1:", "[::1]:"} {
		listener, err := net.Listen("tcp", host+strconv.Itoa(int(port))) //nolint:noctx // it does not wait
		if err != nil {
			return
		}
		b.forwards[port] = append(b.forwards[port], listener)
		go b.accept(listener, func(client net.Conn, sent func()) {
			if server := dialAny(b.sandbox.Dial, b.at(&b.servers, port)); server != nil {
				Splice(server, client, sent)
			} else {
				Reset(client)
			}
		})
	}
}

// mirror takes a port on all of the sandbox's addresses.
func (b *Bridge) mirror(port uint16) {
	listener, err := b.sandbox.Listen(":" + strconv.Itoa(int(port)))
	if err != nil {
		return
	}
	b.mirrors[port] = []net.Listener{listener}
	dial := func(address string) (net.Conn, error) { return net.Dial("tcp", address) } //nolint:noctx // it may outlast the sandbox
	go b.accept(listener, func(client net.Conn, sent func()) {
		b.Sync() // the port may have changed hands
		listeners := b.at(&b.machine, port)
		if listeners == nil {
			Reset(client)
			return
		}
		b.policy.Reach(client, port, listeners, func() {
			if server := dialAny(dial, listeners); server != nil {
				Splice(client, server, sent)
			} else {
				Reset(client)
			}
		})
	})
}

func (b *Bridge) at(side *Listeners, port uint16) []Listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	return (*side)[port]
}

func (b *Bridge) accept(listener net.Listener, serve func(conn net.Conn, sent func())) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, syscall.EMFILE) {
			time.Sleep(period)
			continue
		}
		if err != nil {
			return
		}
		b.sending.Add(1)
		go func() {
			sent := sync.OnceFunc(func() { b.sending.Add(-1) })
			defer sent()
			serve(conn, sent)
		}()
	}
}

func dialAny(dial func(address string) (net.Conn, error), listeners []Listener) net.Conn {
	for _, address := range targets(listeners) {
		if conn, err := dial(address); err == nil {
			return conn
		}
	}
	return nil
}

// Splice copies both ways until both have ended, and closes the connections.
// It calls sent once all that came from the first has been passed on.
func Splice(first, second net.Conn, sent func()) {
	var back sync.WaitGroup
	back.Go(func() { pour(first, second) })
	pour(second, first)
	sent()
	back.Wait()
	_, _ = first.Close(), second.Close() // all is sent
}

// pour passes on the end of a stream as a half-close. After a failure, the other direction gets a moment to finish.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); !ok || cmp.Or(half.CloseWrite(), err) != nil {
		_ = to.SetReadDeadline(time.Now().Add(time.Second)) // it may be closed already
	}
}

// Reset closes a connection so that its client sees an error, rather than an empty reply.
func Reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // or else it is only closed
	}
	_ = conn.Close()
}
