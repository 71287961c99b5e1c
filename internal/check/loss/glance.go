package loss

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/stile/stile/internal/sys/paths"
)

// A glance goes so many levels into a folder, and as many again into a repository there, but through no more folders in all.
const glanceLevels, glanceFolders = 4, 400

// Glance returns the secrets in the first levels of a folder that is not the workspace, nearest first. It counts in
// the files and folders whose names are wanted, follows no symlink, and stays out of the folders to avoid.
func Glance(ctx context.Context, sys paths.System, top string, wanted func(name string) bool, avoid ...string) (secrets []string) {
	type folder struct {
		path   string
		level  int
		inRepo bool
	}
	a := newAssessor(ctx, Env{System: sys})
	for folders, left := []folder{{path: top}}, glanceFolders; len(folders) > 0; left -= len(folders) {
		var next []folder
		var candidates []string
		for _, dir := range folders {
			entries, _ := os.ReadDir(paths.Native(dir.path)) // confined code cannot list it either
			if !dir.inRepo && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
				dir.level, dir.inRepo = 0, true
			}
			for _, entry := range entries {
				switch name := child(dir.path, entry.Name()); {
				case entry.Type()&fs.ModeSymlink != 0:
				case entry.Name() == "go.env" && exists(dir.path+"/pkg/tool"): // a Go toolchain's, without which it knows no proxy
				case wanted(entry.Name()):
					secrets = append(secrets, name)
				case !entry.IsDir():
					candidates = append(candidates, name)
				case dir.level+1 == glanceLevels, slices.Contains(avoid, name):
				case !HoldsOthersCode(name) && !slices.Contains([]string{".git", "vendor", "testdata"}, entry.Name()):
					next = append(next, folder{name, dir.level + 1, dir.inRepo})
				}
			}
		}
		secrets = append(secrets, a.secretsAmong(candidates)...)
		folders = next[:min(len(next), left)]
	}
	return secrets
}
