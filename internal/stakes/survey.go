package stakes

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/stile/stile/internal/git"
)

// maxPathspecs is the number of paths beyond which git is asked about all files.
const maxPathspecs = 100

// survey is what git says about the part of one repository that a call destroys.
// Outside any repository its Top is a root of the workspace and its Dir is "".
type survey struct {
	git.Repo
	tracked map[string]git.State
	ignored map[string]bool
	err     error
}

// surveyAt returns the survey of the repository that holds target, made once
// for all of the call's targets so that a glob does not start a git for each match.
func (a *assessor) surveyAt(target string, isDir bool) *survey {
	if !isDir {
		target = a.System.Dir(target)
	}
	repo, ok := git.Find(target)
	if !ok {
		return &survey{Repo: git.Repo{Top: a.rootOf(target)}}
	}
	if s, ok := a.surveys[repo]; ok {
		return s
	}
	var pathspecs []string
	for _, target := range a.destroyed() {
		if name, ok := a.System.Rel(target, repo.Top); ok {
			pathspecs = append(pathspecs, ":(literal)"+name)
		}
	}
	if len(pathspecs) > maxPathspecs || slices.Contains(pathspecs, ":(literal)") {
		pathspecs = nil
	}
	s := &survey{Repo: repo}
	s.tracked, s.err = repo.Status(a.ctx, repo.Top, pathspecs)
	if a.surveys == nil {
		a.surveys = map[git.Repo]*survey{}
	}
	a.surveys[repo] = s
	return s
}

// outputAbove returns the names between the top and target, itself included,
// that are build output if they are ignored.
func (a *assessor) outputAbove(s *survey, target string) (folders []string) {
	for dir := target; len(dir) > len(s.Top) && a.System.Within(dir, s.Top); dir = a.System.Dir(dir) {
		if mayBeOutputFolder(path.Base(dir)) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// learnIgnored makes s.ignored answer for the paths.
func (a *assessor) learnIgnored(s *survey, paths []string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { _, known := s.ignored[p]; return known })
	if len(paths) == 0 {
		return nil
	}
	if s.ignored == nil {
		s.ignored = map[string]bool{}
		for _, target := range a.targets {
			paths = append(paths, a.outputAbove(s, target)...)
		}
	}
	if s.Dir == "" {
		for _, p := range paths {
			s.ignored[p] = besideManifest(p)
		}
		return nil
	}
	ignored, err := s.Ignored(a.ctx, paths)
	for _, p := range paths {
		s.ignored[p] = ignored[p]
	}
	return err
}

// search finds the files within a reach that exist nowhere else.
type search struct {
	*assessor
	*survey
	reach
	lost []string
	// undecided are files and folders that are build output if they are ignored.
	undecided []string
}

// unsaved returns the files within the reach that are neither committed and
// unchanged nor made again by a build. A file that git does not list is unsaved,
// so another spelling of a name, or a nested repository, errs towards loss.
func (a *assessor) unsaved(s *survey, r reach) ([]string, error) {
	a.stakeReach(r)
	info, err := lstat(r.root)
	if info == nil || s.err != nil {
		return nil, cmp.Or(err, s.err)
	}
	find := &search{assessor: a, survey: s, reach: r}
	if err := find.start(info); err != nil {
		return nil, err
	}
	for len(find.undecided) > 0 {
		if err := find.decide(); err != nil {
			return nil, err
		}
	}
	a.atRisk = a.atRisk || len(find.lost) > 0
	return find.lost, nil
}

func (s *search) start(root fs.FileInfo) error {
	above := s.outputAbove(s.survey, s.System.Dir(s.root))
	if err := s.learnIgnored(s.survey, above); err != nil {
		return err
	}
	for dir := s.System.Dir(s.root); len(dir) > len(s.Top); dir = s.System.Dir(dir) {
		if isToolFolder(dir) {
			s.addChanged(s.root)
			return nil
		}
	}
	if slices.ContainsFunc(above, func(dir string) bool { return s.ignored[dir] }) {
		return s.output(s.root, root.IsDir())
	}
	return s.visit(s.root, root.Mode().Type())
}

func (s *search) visit(name string, kind fs.FileMode) error {
	base := path.Base(name)
	switch {
	case kind.IsRegular():
		s.visitFile(name)
	case !kind.IsDir(): // a link, pipe or socket holds no work
	case base == ".git" && len(s.Names) == 0:
		if !s.reach.Tracked {
			s.lost = append(s.lost, name)
		}
	case name == s.Top:
		return s.descend(name)
	case isToolFolder(name):
		s.addChanged(name)
	case mayBeOutputFolder(base):
		s.undecided = append(s.undecided, name)
	default:
		return s.descend(name)
	}
	return nil
}

func (s *search) descend(dir string) error {
	entries, err := s.readDir(dir)
	for _, entry := range entries {
		if err == nil && (!entry.IsDir() || s.enters(entry.Name())) {
			err = s.visit(child(dir, entry.Name()), entry.Type())
		}
	}
	return err
}

func (s *search) visitFile(file string) {
	state, tracked := s.tracked[file]
	switch {
	case tracked && state == 0 && !s.reworked, !tracked && s.reach.Tracked, !s.covers(file):
	case tracked:
		s.add(file)
	case path.Base(file) == ".git", isCompiled(file): // such a file only points at the history
	case listed(outputExtensions, path.Ext(file)):
		s.undecided = append(s.undecided, file)
	default:
		s.add(file)
	}
}

// add counts a file, unless it holds nothing.
func (s *search) add(file string) {
	if info, err := lstat(file); err != nil || info != nil && info.Mode().IsRegular() && info.Size() > 0 {
		s.lost = append(s.lost, file)
	}
}

// addChanged counts the tracked and changed files under a folder that is not walked.
func (s *search) addChanged(dir string) {
	for file, state := range s.tracked {
		if state != 0 && s.System.Within(file, dir) && s.covers(file) {
			s.add(file)
		}
	}
}

// decide asks git about everything undecided at once.
func (s *search) decide() error {
	names := s.undecided
	s.undecided = nil
	err := s.learnIgnored(s.survey, names)
	for _, name := range names {
		switch isDir := mayBeOutputFolder(path.Base(name)); {
		case err != nil:
		case s.ignored[name]:
			err = s.output(name, isDir)
		case isDir:
			err = s.descend(name)
		default:
			s.add(name)
		}
	}
	return err
}

// output counts what in a build's file or folder the build would not make again.
func (s *search) output(name string, isDir bool) error {
	s.addChanged(name)
	files := []string{name}
	if isDir {
		entries, err := s.readDir(name)
		if err != nil {
			return err
		}
		files = files[:0]
		for _, entry := range entries {
			files = append(files, child(name, entry.Name()))
		}
	}
	for _, file := range files {
		if _, tracked := s.tracked[file]; !tracked && isPrecious(file) && s.covers(file) {
			s.add(file)
		}
	}
	return nil
}
