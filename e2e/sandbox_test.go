//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/testkit/fixture"
)

const placeholderToken = "API_TOKEN=" + secret

// confined and unconfined set up the same script, in and out of the sandbox.
func (m machine) confined(script string, flags ...string) *exec.Cmd {
	m.t.Helper()
	return m.command([]string{placeholderToken}, "stile", append(append([]string{"run"}, flags...), "--", "bash", "-c", script)...)
}

func (m machine) unconfined(script string) *exec.Cmd {
	m.t.Helper()
	cmd := m.confined(script)
	cmd.Path, cmd.Args = "/bin/bash", []string{"bash", "-c", script}
	return cmd
}

func (m machine) outcome(cmd *exec.Cmd) (status int, output string) {
	m.t.Helper()
	said, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		m.must(err)
	}
	return cmd.ProcessState.ExitCode(), string(said)
}

func (m machine) succeeds(cmd *exec.Cmd) (output string) {
	m.t.Helper()
	status, output := m.outcome(cmd)
	if status != 0 {
		m.t.Fatalf("%q ended with %d:\n%s", cmd.Args, status, output)
	}
	return output
}

// onlyUnconfined shows that it is the sandbox that stops a script.
func (m machine) onlyUnconfined(script string) {
	m.t.Helper()
	if status, output := m.outcome(m.confined(script)); status == 0 || status >= sandbox.StatusNotStarted {
		m.t.Errorf("confined, %q ended with %d:\n%s", script, status, output)
	}
	m.succeeds(m.unconfined(script))
}

func (m machine) configure(text string) {
	m.t.Helper()
	fixture.At(m.t, m.home).Put(text, ".config/stile/config.toml")
}

func python(code string) string { return "python3 - <<'END'\n" + code + "\nEND" }

func TestTheSandboxGuardsFiles(t *testing.T) {
	for name, script := range map[string]string{
		"write in home":           "touch ~/outside/new.txt",
		"write through a link":    "echo >> rc-link",
		"delete in home":          "rm ~/outside/a.txt",
		"hard link from home":     "ln ~/outside/a.txt linked && echo >> linked",
		"write a protected path":  "touch vendor/new.txt",
		"write git's config":      "echo >> .git/config",
		"make a file in git":      "touch .git/commondir",
		"move git aside":          "mv .git aside",
		"write a nested git":      "touch tools/inner/.git/hooks/new",
		"move a nested git aside": "mv tools aside",
		"change host settings":    "echo >> .claude/settings.json",
		"add host settings":       "touch .claude/settings.local.json",
		"move host settings":      "mv .claude aside",
		"make a host's folder":    "mkdir -p .codex && touch .codex/config.toml",
		"make .stile.toml":        "echo > .stile.toml",
		"move in a .stile.toml":   "touch new && mv -T new .stile.toml",
		"change stile's config":   "echo >> ~/.config/stile/config.toml",
		"read a key":              "cat ~/.ssh/id_rsa",
		"read a key by a link":    "cat key-link",
		"read a key through proc": "cat /proc/*/root$HOME/.ssh/id_rsa 2>/dev/null | grep -q placeholder",
		"read cloud credentials":  "cat ~/.aws/credentials",
		"read a denied path":      "cat ~/Documents/a.txt",
		"read .env":               "grep -qi placeholder .env",
		"read a moved secret":     "mv certs aside && cat aside/server.key",
		"read a linked secret":    "ln .env linked && cat linked",
		"read stile's state":      "cat ~/.local/state/stile/scratch",
		"read a secret variable":  "printenv API_TOKEN",
		"read a parent's secrets": "cat /proc/*/environ 2>/dev/null | grep -qa API_TOKEN=",
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.configure("[paths]\ndeny = ['~/Documents']\nprotected = ['~/project/vendor']")
			fixture.At(t, m.home).Put("{}", ".local/state/stile/scratch", "project/.claude/settings.json", "project/vendor/a", "project/tools/inner/a")
			fixture.At(t, m.project+"/tools/inner").Git("init")
			m.onlyUnconfined(script)
		})
	}
}

func TestTheSandboxGuardsSockets(t *testing.T) {
	m := newMachine(t)
	stream, datagram, abstract := m.temp()+"/s", m.temp()+"/d", "@"+filepath.Base(programs)
	var port int
	for _, at := range [][2]string{{"unix", stream}, {"unix", abstract}, {"tcp", "127.0.0.1:0"}} {
		listener, err := net.Listen(at[0], at[1])
		m.must(err)
		t.Cleanup(func() { m.must(listener.Close()) })
		if address, ok := listener.Addr().(*net.TCPAddr); ok {
			port = address.Port
			go func() { // the sandbox accepts too, but only to reset
				for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
					_ = conn.Close()
				}
			}()
		}
	}
	receiver, err := net.ListenPacket("unixgram", datagram)
	m.must(err)
	t.Cleanup(func() { m.must(receiver.Close()) })

	tcp := python(fmt.Sprintf("from socket import *\ncreate_connection(('127.0.0.1', %d)).recv(1)", port))
	m.onlyUnconfined(tcp)
	m.succeeds(m.confined(tcp, "--network"))
	for _, code := range []string{
		fmt.Sprintf("socket(AF_UNIX).connect(%q)", stream),
		fmt.Sprintf("socket(AF_UNIX).connect('\\0' + %q)", abstract[1:]),
		fmt.Sprintf("socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', %q)", datagram),
	} {
		script := python("from socket import *\n" + code)
		m.onlyUnconfined(script)
		if status, _ := m.outcome(m.confined(script, "--network")); status != 1 {
			t.Errorf("with the network, %s ended with %d", code, status)
		}
	}
	m.configure("[sandbox]\nnetwork = true")
	m.succeeds(m.confined(tcp))
}

func TestTheSandboxGuardsProcesses(t *testing.T) {
	m := newMachine(t)
	m.apart(`sleep 60 & kill -CONT $! && ! stile run -- bash -c "kill -CONT $!"`)

	m.onlyUnconfined("unshare --user true")
	m.succeeds(m.confined(`test "$(ulimit -Hu)" -le $((4096 + 256 * $(nproc) + 2 * $(nproc) ** 2))`))
	m.succeeds(m.confined(python("import threading\nthreading.stack_size(1 << 16)\nend = threading.Event()\n" +
		"for _ in range(2100): threading.Thread(target=end.wait, daemon=True).start()")))
	// Most kernels refuse TIOCSTI themselves, but only once they know that it is for a terminal.
	m.onlyUnconfined(python("import errno, fcntl, termios\ntry: fcntl.ioctl(open('/dev/null'), termios.TIOCSTI, b'x')\n" +
		"except OSError as e: exit(e.errno != errno.ENOTTY)"))
	m.succeeds(m.confined("! grep '^Cap.*[1-9a-f]$' /proc/self/status"))
}

func TestConfinedCodeHasNoTerminalOfItsOwnToTypeInto(t *testing.T) {
	m := newMachine(t)
	inTerminal := func(launcher string) int {
		status, _ := m.outcome(m.unconfined(python("import os, pty\nexit(os.waitstatus_to_exitcode(pty.spawn([" +
			launcher + "'bash', '-c', ': > /dev/tty'])))")))
		return status
	}
	if free, held := inTerminal(""), inTerminal("'stile', 'run', '--', "); free != 0 || held != 1 {
		t.Errorf("opening the terminal ended with %d unconfined and %d confined", free, held)
	}
}

func TestConfinedCodeCannotPoisonACache(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put("clean", ".cache/tool/entry")
	m.succeeds(m.confined(`cache=${XDG_CACHE_HOME:-~/.cache}/tool; mkdir -p "$cache" && echo changed > "$cache/entry"`))
	if text, err := os.ReadFile(m.home + "/.cache/tool/entry"); string(text) != "clean\n" {
		t.Errorf("the cache holds %q, %v", text, err)
	}
}
