package ports

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// OpenTable returns a socket that lists the listeners of this process's network, whoever holds it later.
// The table in /proc would cost milliseconds, since it goes through every connection of the machine.
func OpenTable() (*os.File, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, os.NewSyscallError("sock_diag", err)
	}
	return os.NewFile(uintptr(fd), "listeners"), nil
}

// request is the kernel's inet_diag_req_v2, with its header.
type request struct {
	unix.NlMsghdr
	Family, Protocol, _, _ uint8
	States                 uint32
	_                      [48]byte
}

// entry is the kernel's inet_diag_msg.
type entry struct {
	Family, _, _, _ uint8
	Port, _         [2]byte
	Address         [16]byte
	_               [40]byte
	User, Inode     uint32
}

func read(table *os.File) (Listeners, error) {
	found := Listeners{}
	if err := found.add(table, unix.AF_INET); err != nil {
		return nil, err
	}
	_ = found.add(table, unix.AF_INET6) // not every kernel has it
	return found, nil
}

func (found Listeners) add(table *os.File, family uint8) error {
	query := request{Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << unix.BPF_TCP_LISTEN}
	query.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	if err := binary.Write(table, binary.NativeEndian, query); err != nil {
		return err
	}
	buffer := make([]byte, 8<<10)
	for {
		n, err := table.Read(buffer)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE {
				return nil
			}
			var e entry
			if _, err := binary.Decode(m.Data, binary.NativeEndian, &e); err != nil || m.Header.Type == unix.NLMSG_ERROR {
				return errors.New("the kernel does not list TCP sockets")
			}
			address, port := netip.AddrFrom16(e.Address).Unmap(), binary.BigEndian.Uint16(e.Port[:])
			if family == unix.AF_INET {
				address = netip.AddrFrom4([4]byte(e.Address[:]))
			}
			if address.IsLoopback() || address.IsUnspecified() {
				found[port] = append(found[port], Listener{netip.AddrPortFrom(address, port), e.User, e.Inode})
			}
		}
	}
}
