package loss

import (
	"slices"

	"github.com/stile/stile/internal/sys/git"
)

// maxPathspecs is the number of paths beyond which git is asked about all files.
const maxPathspecs = 100

// surveyor asks git about each repository once, however many walks pass through it.
type surveyor struct {
	Env
	budget
	// targets are the paths that walks are expected to start from.
	targets []string
	surveys map[git.Repo]*workingTree
}

// workingTree is what git says about a repository. Outside any repository its
// Top is a root of the workspace and its Dir is "".
type workingTree struct {
	git.Repo
	status git.Snapshot
	err    error
	// only holds the paths that git was asked about, and is nil for all.
	only []string
	// changed lists the tracked files of which the last commit is no true copy.
	changed []string
}

// survey returns a working tree that answers for the paths, and for the targets
// too, so that a glob does not start a git for each match.
func (s *surveyor) survey(repo git.Repo, wanted []string) *workingTree {
	tree, ok := s.surveys[repo]
	if ok && (tree.only == nil || !slices.ContainsFunc(wanted, tree.lacks)) {
		return tree
	}
	tree = &workingTree{Repo: repo}
	var pathspecs []string
	if !ok {
		tree.only, pathspecs = s.pathspecsIn(repo, slices.Concat(s.targets, wanted))
	}
	if repo.Dir != "" {
		tree.status, tree.err = repo.Snapshot(s.ctx, pathspecs)
	}
	for file, state := range tree.status.Tracked {
		if state != 0 || tree.status.Filtered[file] {
			tree.changed = append(tree.changed, file)
		}
	}
	if s.surveys == nil {
		s.surveys = map[git.Repo]*workingTree{}
	}
	s.surveys[repo] = tree
	return tree
}

func (t *workingTree) lacks(name string) bool { return !slices.Contains(t.only, name) }

// pathspecsIn narrows a question to the paths, or returns nil if that would not help.
func (s *surveyor) pathspecsIn(repo git.Repo, names []string) (only, pathspecs []string) {
	slices.Sort(names)
	only = slices.Compact(names)
	for _, name := range only {
		if s.System.Within(repo.Top, name) || len(pathspecs) == maxPathspecs {
			return nil, nil
		}
		if rel, ok := s.System.Rel(name, repo.Top); ok {
			pathspecs = append(pathspecs, ":(literal)"+rel)
		}
	}
	if pathspecs == nil {
		return nil, nil
	}
	return only, pathspecs
}

func (s *surveyor) rootOf(path string) string { return s.System.Innermost(path, s.Workspace.Roots) }
