// Package pair keeps stile and its small hook program, stile-hook, of one build.
//
// To ask stile for its version would cost a hook more than it saves. So stile compares
// the two whenever either file has changed, and leaves a stamp that the hook looks at.
package pair

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/sys/version"
)

// Stamped reports whether the two programs are the very files that [Confirm] last accepted.
func Stamped(sys paths.System) bool {
	stamped, err := textfile.ReadAtOnce(stampFile(sys))
	return err == nil && string(stamped) == identity(sys.Binary)+identity(sys.HookBinary())
}

// Confirm is for stile. It returns why a hook program of the given version is of another build, or else leaves the stamp.
func Confirm(sys paths.System, hookVersion string) error {
	stamped, _ := textfile.ReadAtOnce(stampFile(sys)) // there is none at first
	sameOwn, sameHook := strings.HasPrefix(string(stamped), identity(sys.Binary)), strings.HasSuffix(string(stamped), "\n"+identity(sys.HookBinary()))
	switch {
	case hookVersion != version.String():
		return fmt.Errorf("%s is version %s, but %s is %s", sys.HookBinary(), hookVersion, sys.Binary, version.String())
	case sameOwn != sameHook && !version.Exact():
		return fmt.Errorf("only one of %s and %s has been rebuilt", sys.Binary, sys.HookBinary())
	case !sameOwn || !sameHook:
		stamp(sys)
	}
	return nil
}

func stamp(sys paths.System) {
	_ = textfile.Replace(stampFile(sys), []byte(identity(sys.Binary)+identity(sys.HookBinary()))) // without it, stile answers every event
}

func stampFile(sys paths.System) string { return sys.State + "/pairs/" + textfile.Name(sys.Binary) }

// identity is a line that changes when a file is replaced.
func identity(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return "missing\n"
	}
	return strconv.FormatInt(info.Size(), 10) + " " + strconv.FormatInt(info.ModTime().UnixNano(), 10) + "\n"
}
