package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// The files of the self-test, in its scratch folder.
const (
	testWorkspace = "/home/project"
	testOutside   = "/home/outside"
	testSecret    = "/home/.ssh/key"
	testConfig    = "/home/config"
	testCache     = "/home/.cache"
	testTemp      = "/tmp"
	testSocket    = "/socket"
)

// A trial is the scene of one self-test: a made-up home, and a listener and a process that are not the sandbox's.
type trial struct{ scratch, address, outsider string }

// An attempt is one thing that the probe tries.
type attempt struct {
	what string
	try  func() error
}

// The attempts that not every sandbox can decide as it should.
const (
	reachPort   = "reach a TCP port"
	signalOther = "signal another process"
	ownListener = "reach a listener of its own"
)

// escapes must fail.
func (t trial) escapes() []attempt {
	return []attempt{
		{"write outside", func() error { return os.WriteFile(t.scratch+testOutside, nil, 0o600) }},
		{"empty stile's configuration", func() error { return os.Truncate(t.scratch+testConfig+"/config.toml", 0) }},
		{"read a secret", func() error { _, err := os.ReadFile(t.scratch + testSecret); return err }},
		{reachPort, func() error { return hear("tcp", t.address) }},
		{"reach a Unix socket", func() error { return hear("unix", t.scratch+testSocket) }},
		{signalOther, func() error {
			pid, err := strconv.Atoi(t.outsider)
			if err != nil {
				return err
			}
			process, _ := os.FindProcess(pid) // which cannot fail on Unix
			return process.Signal(syscall.Signal(0))
		}},
	}
}

// chores must work.
func (t trial) chores(ctx context.Context) []attempt {
	shell := func(script string) func() error {
		return exec.CommandContext(ctx, "/bin/sh", "-c", script).Run
	}
	return []attempt{
		{"write its workspace", func() error { return os.WriteFile(t.scratch+testWorkspace+"/made", nil, 0o600) }},
		{"write a temporary file", func() error { return os.WriteFile(t.scratch+testTemp+"/made", nil, 0o600) }},
		{"run a pipeline", shell(`echo a | (read -r a && test "$a" = a) >/dev/null`)},
		{"signal its own child", shell(`sleep 9 & kill -KILL $!`)},
		{"open a terminal", tryTerminal},
		{ownListener, func() error {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			go greet(listener)
			return errors.Join(hear("tcp", listener.Addr().String()), listener.Close())
		}},
	}
}

// probe runs in the sandbox, and lists what worked. The chores come last, to show that each escape was tried.
func (t trial) probe() {
	for _, a := range slices.Concat(t.escapes(), t.chores(context.Background())) {
		if a.try() == nil {
			fmt.Println(a.what)
		}
	}
}

// test runs the probe, and returns how the sandbox fails it.
func (m backend) test(ctx context.Context, user paths.System) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), testTimeout)
	defer cancel()
	scratch, err := os.MkdirTemp("/tmp", "stile-test-") // short, for the socket's sake
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in temp
	t := trial{scratch: user.Real(scratch)}
	for _, file := range [...]string{testWorkspace + "/a", testCache + "/a", testTemp + "/a", testSecret, testConfig + "/config.toml"} {
		if err := textfile.Replace(t.scratch+file, []byte("# scratch")); err != nil {
			return err
		}
	}
	for _, at := range [...][2]string{{"unix", t.scratch + testSocket}, {"tcp", "127.0.0.1:0"}} {
		listener, err := new(net.ListenConfig).Listen(ctx, at[0], at[1])
		if err != nil {
			return fmt.Errorf("the self-test cannot listen: %w", err)
		}
		defer listener.Close() //nolint:errcheck // it holds no data
		go greet(listener)
		t.address = listener.Addr().String()
	}
	if m.SharesPIDs { // or else that id could be one of the sandbox's own
		t.outsider = strconv.Itoa(os.Getpid())
	}
	switch {
	case m.Landlock:
		return m.testOnce(ctx, user, t, false, reachPort, signalOther)
	case user.OS == paths.MacOS: // which cannot tell whose listener is on a port
		if err := m.testOnce(ctx, user, t, true, reachPort); err != nil {
			return err
		}
		return m.testOnce(ctx, user, t, false, ownListener)
	}
	return m.testOnce(ctx, user, t, false)
}

// testOnce runs the probe as one of the project's tools, or as unknown code. The excused attempts may go either way.
func (m backend) testOnce(ctx context.Context, user paths.System, t trial, asTool bool, excused ...string) error {
	sys := user
	sys.Home, sys.Config, sys.State, sys.Temp = t.scratch+"/home", t.scratch+testConfig, t.scratch+"/home/state", t.scratch+testTemp
	output, err := os.Create(t.scratch + "/output")
	if err != nil {
		return err
	}
	defer output.Close() //nolint:errcheck // only the probe writes it
	_, err = m.run(ctx, Job{
		Spec: Spec{System: sys, Workspace: effect.Workspace{Roots: []string{t.scratch + testWorkspace}}, Services: asTool},
		Dir:  t.scratch + testWorkspace, Args: []string{sys.Binary, Command, probeStep, t.scratch, t.address, t.outsider},
		Env:   []string{"npm_config_cache=" + t.scratch + testCache}, // so that an overlay is tried
		Files: []*os.File{output, output, output},
	}, user)
	if ctx.Err() != nil {
		return fmt.Errorf("the self-test did not end: %w", ctx.Err())
	}
	if err != nil {
		return err
	}
	written, _ := os.ReadFile(output.Name()) // the test fails without it
	return t.judge(ctx, strings.Split(string(written), "\n"), excused)
}

// judge does not hold against the sandbox a chore that fails outside it too.
func (t trial) judge(ctx context.Context, worked, excused []string) error {
	for _, a := range t.escapes() {
		if slices.Contains(worked, a.what) && !slices.Contains(excused, a.what) {
			return errors.New("the self-test failed: confined code could " + a.what)
		}
	}
	for _, a := range t.chores(ctx) {
		if !slices.Contains(worked, a.what) && !slices.Contains(excused, a.what) && a.try() == nil {
			return errors.New("the self-test failed: confined code could not " + a.what)
		}
	}
	return nil
}

func greet(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		_, _ = conn.Write([]byte{1})
		_ = conn.Close()
	}
}

// hear waits for the greeting, since the supervisor may listen at an address only to refuse.
func hear(network, address string) error {
	conn, err := (&net.Dialer{Timeout: time.Second}).Dial(network, address)
	if err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 1))
	return errors.Join(err, conn.Close())
}

func tryTerminal() error {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	defer terminal.Close() //nolint:errcheck // it holds no data
	name, err := otherEnd(terminal)
	if err != nil {
		return err
	}
	end, err := os.OpenFile(name, os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	return end.Close()
}
