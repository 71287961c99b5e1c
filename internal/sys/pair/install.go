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

// Lasting returns sys with the Binary that hosts should run. That is the
// running one, unless `go run` built it or it lies in temp.
func Lasting(sys paths.System) (paths.System, error) {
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
	return sources() != "" || Check(ctx, sys) == nil
}

// Move puts the running stile in its lasting place, with its hook program if it has one.
// What `go run` built links the C library, which is slow to load, so it is built anew where that can be done.
func Move(ctx context.Context, sys, lasting paths.System, building func()) error {
	if runByGo(sys) && sources() != "" {
		building()
		if build(ctx, lasting, "stile", "stile-hook") == nil {
			stamp(lasting)
			return nil
		}
	}
	if err := place(sys.Binary, lasting.Binary); err != nil {
		return err
	}
	if Check(ctx, sys) == nil {
		if err := place(sys.HookBinary(), lasting.HookBinary()); err != nil {
			return err
		}
		stamp(lasting)
	}
	return nil
}

// Complete builds the hook program, unless the running stile has its own already. It returns why there is none.
func Complete(ctx context.Context, sys paths.System, building func()) error {
	if Stamped(sys) {
		return nil
	}
	if lack := Check(ctx, sys); lack == nil || sources() == "" {
		return lack
	}
	building()
	if err := build(ctx, sys, "stile-hook"); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(stampFile(sys)), Check(ctx, sys)) // the sources may have changed since stile was built
}

// sources returns the folder that the running stile was built from, or "" if it cannot be built again.
func sources() string {
	_, file, _, _ := runtime.Caller(0) // not an absolute path in a release
	root := strings.TrimSuffix(file, "/internal/sys/pair/install.go")
	_, noGo := exec.LookPath("go")
	_, gone := os.Stat(root + "/cmd/stile-hook")
	if info, ok := debug.ReadBuildInfo(); !ok || path.Base(info.Path) != "stile" || !path.IsAbs(root) || runtime.GOOS == paths.Windows || cmp.Or(noGo, gone) != nil {
		return ""
	}
	return root
}

func build(ctx context.Context, lasting paths.System, programs ...string) error {
	built, err := os.MkdirTemp("", "stile-build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(built) //nolint:errcheck // it is in temp
	cmd := exec.CommandContext(ctx, "go", "build", "-o", built, "-ldflags=-s -w"+version.LinkerFlag())
	for _, program := range programs {
		cmd.Args = append(cmd.Args, "./cmd/"+program)
	}
	cmd.Dir = sources()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off") // building stile has fetched all that is needed
	if complaint, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(complaint), "\n")
		return fmt.Errorf("`go build` fails in %s: %s", cmd.Dir, cmp.Or(first, err.Error()))
	}
	for _, program := range programs {
		if err := place(built+"/"+program, lasting.Binary+strings.TrimPrefix(program, "stile")); err != nil {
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
