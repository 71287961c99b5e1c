package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// The file has a line with the pin of the project's files, and one for each server that is trusted.
func trustFile(sys paths.System, root string) string {
	return sys.State + "/trust/" + textfile.Name(sys.Key(root)) + ".mcp1"
}

func (s Server) pin() string { return textfile.Name(s.definition.Get("@ugly").Raw) }

// isTrusted reports whether the server is the user's own, or is trusted as it is now defined.
func (s Server) isTrusted(sys paths.System) bool {
	return !s.OfProject || isPinned(sys, s.Root, s.pin())
}

func isPinned(sys paths.System, root, pin string) bool {
	pins, _ := textfile.Read(trustFile(sys, root)) // without it, none is trusted
	return slices.Contains(strings.Fields(string(pins)), pin)
}

var errChanged = errors.New("the project's files, which it may run, have changed since `stile trust`: trust them again")

// filesPin changes with any file in the project, since a script, a task or a package may load any other.
func filesPin(root string) string {
	sum := sha256.New()
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed counts as that
		switch {
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err != nil || !entry.IsDir():
			stamp, changed := undo.StampOf(name)
			sum.Write(fmt.Appendln(nil, name, stamp, changed.UnixNano()))
		}
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil))
}

// Trust lets [Scan] start the project's own servers until their definitions or its files change, and returns them.
func Trust(sys paths.System, root string) ([]Server, error) {
	servers, _ := Configured(sys, root) // a file that cannot be read gains no trust, and a scan reports it
	servers = slices.DeleteFunc(servers, func(s Server) bool { return !s.OfProject })
	if len(servers) == 0 {
		return nil, Distrust(sys, root)
	}
	pins := []byte(filesPin(root) + "\n")
	for _, s := range servers {
		pins = append(pins, s.pin()+"\n"...)
	}
	return servers, textfile.WithRemedy(textfile.Replace(trustFile(sys, root), pins))
}

// Distrust takes back [Trust].
func Distrust(sys paths.System, root string) error {
	return textfile.Remove(trustFile(sys, root))
}
