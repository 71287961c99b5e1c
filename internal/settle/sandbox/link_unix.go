//go:build linux || darwin

package sandbox

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/stile/stile/internal/settle/sandbox/watch"
)

// A link carries messages, with open files, between two of a run's processes.
type link struct {
	conn  *net.UnixConn
	calls sync.Mutex
}

// A message is a request, its reply, or news. Arguments are bytes, since they need not be text.
type message struct {
	Op      string         `json:"op,omitempty"`
	Address string         `json:"address,omitempty"`
	Signal  syscall.Signal `json:"signal,omitempty"`
	Args    [][]byte       `json:"args,omitempty"`
	Env     [][]byte       `json:"env,omitempty"`
	Sockets []string       `json:"sockets,omitempty"`
	Rules   []rule         `json:"rules,omitempty"`
	Status  int            `json:"status,omitempty"`
	// Jobs says that the program, which has ended, left some running.
	Jobs  bool   `json:"jobs,omitempty"`
	Error string `json:"error,omitempty"`
	// Watch says which calls the supervisor wants to see, and Bare that the program is not otherwise restricted.
	Watch watch.Scope `json:"watch,omitzero"`
	Bare  bool        `json:"bare,omitempty"`

	files []*os.File
}

const maxMessage, maxFiles = 1 << 24, 16

// newLink returns one end of a link, and the other as a file for the process that gets it.
func newLink() (*link, *os.File, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	l, err := openLink(os.NewFile(uintptr(pair[0]), "link"))
	return l, os.NewFile(uintptr(pair[1]), "link"), err
}

// openLink takes over the file.
func openLink(end *os.File) (*link, error) {
	conn, err := net.FileConn(end)
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("this process was not started by a run"), err)
	}
	return &link{conn: unix}, end.Close()
}

func (l *link) close() { _ = l.conn.Close() }

func (l *link) send(m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var fds []int
	for _, file := range m.files {
		raw, err := file.SyscallConn() // Fd would make it block, for all who share it
		if err != nil {
			return err
		}
		if err := raw.Control(func(fd uintptr) { fds = append(fds, int(fd)) }); err != nil {
			return err
		}
	}
	var rights []byte
	if len(fds) > 0 {
		rights = syscall.UnixRights(fds...)
	}
	if _, _, err := l.conn.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err != nil {
		return err
	}
	_, err = l.conn.Write(body)
	return err
}

func (l *link) receive() (m message, err error) {
	size, control := make([]byte, 4), make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, controlSize, _, _, err := l.conn.ReadMsgUnix(size, control)
	if err != nil || n < len(size) {
		return m, errors.Join(io.EOF, err)
	}
	if rights, _ := syscall.ParseSocketControlMessage(control[:controlSize]); len(rights) > 0 {
		fds, _ := syscall.ParseUnixRights(&rights[0])
		for _, fd := range fds {
			m.files = append(m.files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	body := make([]byte, min(binary.BigEndian.Uint32(size), maxMessage))
	if _, err := io.ReadFull(l.conn, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

// call sends a request and returns its reply. It is safe for concurrent use.
func (l *link) call(request message) (message, error) {
	l.calls.Lock()
	defer l.calls.Unlock()
	if err := l.send(request); err != nil {
		return message{}, err
	}
	reply, err := l.receive()
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // nothing is buffered
	}
}

func convert[To, From string | []byte](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}
