package paths

import (
	"os"
	"runtime"
	"testing"
)

var (
	linux   = System{OS: "linux", User: "me", Home: "/home/me", Temp: "/tmp"}
	mac     = System{OS: MacOS, User: "me", Home: "/Users/me", Temp: "/var/folders/x/T"}
	windows = System{OS: Windows, User: "me", Home: "C:/Users/me", Temp: "C:/Users/me/AppData/Local/Temp"}
)

func TestAbs(t *testing.T) {
	for _, tt := range []struct {
		system       System
		dir, p, want string
	}{
		{linux, "/p", "a/../b/", "/p/b"},
		{linux, "/p", "../../..", "/"},
		{linux, "/", "a", "/a"},
		{linux, "/p", `a\b`, `/p/a\b`},
		{linux, "/p", "/c/x", "/c/x"},
		{linux, "/p", "NUL", "/p/NUL"},
		{linux, "/p", "~/x", "/home/me/x"},
		{linux, "/p", "~me/x", "/home/me/x"},
		{linux, "/p", "${HOME}", "/home/me"},
		{linux, "/p", "$HOMEWORK", "/p/$HOMEWORK"},
		{windows, `c:\p`, `a\b`, "C:/p/a/b"},
		{windows, "C:/p", "/d/x", "D:/x"},
		{windows, "C:/p", "/c", "C:/"},
		{windows, "C:/p", "../../x", "C:/x"},
		{windows, "C:/p", `\\?\C:\x`, "C:/x"},
		{windows, "C:/p", `\\server\share\x`, "//server/share/x"},
		{windows, "C:/p", `~\x`, "C:/Users/me/x"},
		{windows, "C:/p", "/tmp/x", "/tmp/x"},
		{windows, "C:/p", "nul", "/dev/null"},
	} {
		if got := tt.system.Abs(tt.dir, tt.system.Expand(tt.p)); got != tt.want {
			t.Errorf("%s: %q in %q = %q, want %q", tt.system.OS, tt.p, tt.dir, got, tt.want)
		}
	}
}

func TestRel(t *testing.T) {
	for _, tt := range []struct {
		system        System
		p, root, want string
		within        bool
	}{
		{linux, "/tmp/a/b", "/tmp", "a/b", true},
		{linux, "/tmp", "/tmp", "", true},
		{linux, "/tmp2", "/tmp", "", false},
		{linux, "/TMP/a", "/tmp", "", false},
		{linux, "/a", "/", "a", true},
		{linux, "/a", "", "", false},
		{linux, "/private/tmp/a", "/tmp", "", false},
		{mac, "/private/tmp/A", "/tmp", "A", true},
		{mac, "/private/tmpx", "/tmpx", "", false},
		{mac, "/users/ME/.SSH/Key", "/Users/me/.ssh", "Key", true},
		{mac, "/System/Volumes/Data/Users/me/a", "/Users/me", "a", true},
		{windows, "C:/USERS/me/.ssh./Key", "C:/Users/me/.ssh", "Key", true},
		{windows, "C:/p/.env::$DATA", "C:/p/.env", "", true},
		{windows, "C:/a", "C:/", "a", true},
		{windows, "D:/Users/me", "C:/Users/me", "", false},
	} {
		if got, within := tt.system.Rel(tt.p, tt.root); got != tt.want || within != tt.within {
			t.Errorf("%s: Rel(%q, %q) = %q, %v, want %q, %v", tt.system.OS, tt.p, tt.root, got, within, tt.want, tt.within)
		}
	}
}

func TestInnermost(t *testing.T) {
	roots := []string{"/p", "/p/trees/a", "/p/trees"}
	for p, want := range map[string]string{"/p": "/p", "/p/trees/a/x": "/p/trees/a", "/p/trees/ab": "/p/trees", "/pq": ""} {
		if got := linux.Innermost(p, roots); got != want {
			t.Errorf("Innermost(%q) = %q, want %q", p, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	links := map[string]string{
		"/p/docs": "../home/Documents", "/p/dangling": "/etc/new", "/p/loop": "loop", "C:/p/j": `D:\data`,
	}
	readLink := func(p string) (string, bool) { target, ok := links[p]; return target, ok }
	for _, tt := range []struct {
		system  System
		p, want string
	}{
		{linux, "/p/a/./b", "/p/a/b"},
		{linux, "/p/docs/a", "/home/Documents/a"},
		{linux, "/p/docs/../.ssh", "/home/.ssh"},
		{linux, "/p/dangling", "/etc/new"},
		{linux, "/p/loop/a", ""},
		{windows, "/c/p/j/../x", "D:/x"},
	} {
		if got, ok := tt.system.Resolve(tt.p, readLink); got != tt.want || ok != (tt.want != "") {
			t.Errorf("Resolve(%q) = %q, %v, want %q", tt.p, got, ok, tt.want)
		}
	}
}

func TestAHomeInTempIsNotShared(t *testing.T) {
	sys := System{OS: runtime.GOOS}
	sys.Temp = sys.Real(t.TempDir())
	sys.Home = sys.Temp + "/link"
	if err := os.Symlink("home", sys.Home); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"/a": true, "/home2/a": true, "/link/a": false, "/home/a": false} {
		if got := sys.InSharedTemp(sys.Temp + name); got != want {
			t.Errorf("InSharedTemp(%s) = %v", name, got)
		}
	}
}

func TestTempAndStreams(t *testing.T) {
	if !mac.InTemp("/private/var/folders/x/T/a") || !windows.InTemp("/tmp/a") || linux.InTemp("/tmp2") {
		t.Error("temp is /tmp and the system's temp folder, by component")
	}
	if !windows.IsStream("C:/p/NUL") || linux.IsStream("/p/NUL") || linux.IsStream("/dev/sda") || !linux.IsStream("/dev/fd/3") {
		t.Error("only devices that store nothing are streams")
	}
	for claimed, want := range map[string]string{"/etc": "/tmp", "tmp": "/tmp", "/scratch/tmp/": "/scratch/tmp"} {
		if got := linux.tempFolder(claimed); got != want {
			t.Errorf("TMPDIR=%s gives %s, want %s", claimed, got, want)
		}
	}
}
