package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/version"
)

// Permanent returns sys with the Binary that hosts should run. That is the
// running one, unless `go run` built it or it lies in temp.
func Permanent(sys paths.System) (paths.System, error) {
	switch {
	case sys.Binary == "":
		return sys, errors.New("the path of the running stile is not known")
	case !runByGo(sys) && !sys.InSharedTemp(sys.Binary):
	case sys.OS == paths.Windows:
		sys.Binary = sys.Home + "/.local/bin/stile.exe"
	default:
		sys.Binary = sys.Home + "/.local/bin/stile"
	}
	return sys, nil
}

func runByGo(sys paths.System) bool {
	folder := path.Base(path.Dir(sys.Binary))
	const cachedName = 64 + len("-d") // how Go's build cache names a program's folder
	return strings.Contains(sys.Binary, "/go-build") || len(folder) == cachedName && strings.HasSuffix(folder, "-d")
}

// Check returns why the hook program beside the running stile cannot be used.
func Check(ctx context.Context, sys paths.System) error {
	if _, err := os.Stat(sys.HookBinary()); err != nil {
		return fmt.Errorf("there is no %s", sys.HookBinary())
	}
	stated, err := exec.CommandContext(ctx, sys.HookBinary(), "--version").Output()
	if err != nil {
		return fmt.Errorf("%s cannot be run: %w", sys.HookBinary(), err)
	}
	return Confirm(sys, strings.TrimSpace(string(stated)))
}

// Obtainable reports whether the running stile has a hook program, or can build one.
func Obtainable(ctx context.Context, sys paths.System) bool {
	return sources(ctx, sys) != "" || Check(ctx, sys) == nil
}

// Move puts the running stile in its permanent place, with its hook program if it has one.
// What `go run` built links the C library, which is slow to load, so it is built anew where that can be done.
func Move(ctx context.Context, sys, permanent paths.System, building func()) error {
	if root := sources(ctx, sys); root != "" && runByGo(sys) {
		building()
		if build(ctx, root, permanent, "stile", "stile-hook") == nil {
			stamp(permanent)
			return nil
		}
	}
	if err := place(sys.Binary, permanent.Binary); err != nil {
		return err
	}
	if Check(ctx, sys) == nil {
		if err := place(sys.HookBinary(), permanent.HookBinary()); err != nil {
			return err
		}
		stamp(permanent)
	}
	return nil
}

// Complete builds the hook program, unless the running stile has its own already. It returns why there is none.
func Complete(ctx context.Context, sys paths.System, building func()) error {
	if Stamped(sys) {
		return nil
	}
	root := sources(ctx, sys)
	if lack := Check(ctx, sys); lack == nil || root == "" {
		return lack
	}
	building()
	if err := build(ctx, root, sys, "stile-hook"); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(stampFile(sys)), Check(ctx, sys)) // the sources may have changed since stile was built
}

// sources returns the folder that the running stile was built from, or "" if it cannot be built again.
func sources(ctx context.Context, sys paths.System) string {
	info, ok := debug.ReadBuildInfo()
	if _, noGo := exec.LookPath("go"); !ok || noGo != nil || path.Base(info.Path) != "stile" || sys.OS == paths.Windows {
		return ""
	}
	_, file, _, _ := runtime.Caller(0)
	root := strings.TrimSuffix(file, "/internal/sys/pair/install.go")
	switch { // -trimpath leaves the folder out, but Go knows where it keeps a module, and which one it has just run
	case path.IsAbs(root):
	case info.Main.Sum != "":
		root, _ = goCommand(ctx, "/", "list", "-m", "-f={{.Dir}}", info.Main.Path+"@"+info.Main.Version)
	case runByGo(sys):
		root, _ = goCommand(ctx, "", "list", "-m", "-f={{.Dir}}", info.Main.Path)
	}
	if _, err := os.Stat(root + "/cmd/stile-hook"); err != nil || !path.IsAbs(root) {
		return ""
	}
	return root
}

// goCommand runs Go in dir and returns what it prints. It downloads nothing: building stile has fetched all that is needed.
func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		first, _, _ := strings.Cut(string(printed), "\n")
		return "", fmt.Errorf("`go %s` fails in %s: %s", args[0], dir, cmp.Or(first, err.Error()))
	}
	return strings.TrimSpace(string(printed)), nil
}

func build(ctx context.Context, root string, permanent paths.System, programs ...string) error {
	built, err := os.MkdirTemp("", "stile-build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(built) //nolint:errcheck // it is in temp
	args := []string{"build", "-o", built, "-ldflags=-s -w" + version.LinkerFlag()}
	for _, program := range programs {
		args = append(args, "./cmd/"+program)
	}
	if _, err := goCommand(ctx, root, args...); err != nil {
		return err
	}
	for _, program := range programs {
		if err := place(built+"/"+program, permanent.Binary+strings.TrimPrefix(program, "stile")); err != nil {
			return err
		}
	}
	return nil
}

// place copies a program in one step, so that hooks which are running meanwhile see the old one or the new.
func place(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	if err := maybe.WriteFile(to, program, 0o755); err != nil {
		return err
	}
	return os.Chmod(to, 0o755) // a file that was there keeps its own mode
}
