package loss

import (
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// printingVerbs have git print what files hold or once held, unless it summarises. So does any query that asks for a patch.
var printingVerbs = []string{"diff", "show", "range-diff", "format-patch", "archive", "cat-file", "grep", "blame", "annotate", "merge-tree", "diff-pairs"}

func anyWord(words []string, patterns ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return effect.WildcardAny(word, patterns...) })
}

// The printers whose output needs more than the workspace's values to be masked.
const (
	// PrintsHistory may show secret files as they once were.
	PrintsHistory = "git"
	// PrintsCluster may show the environment of what runs in a cluster.
	PrintsCluster = "kubectl"
)

// Printers returns those in the text of a shell call, or in the name of an MCP tool.
func Printers(text string) (printers []string) {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n;&|()'\"`/_=", c) })
	if at := slices.Index(words, "git"); at >= 0 && (anyWord(words[at:], printingVerbs...) || slices.ContainsFunc(words[at:], git.AsksForPatch)) {
		printers = append(printers, PrintsHistory)
	}
	if anyWord(words, "kubectl", "oc") && anyWord(words, "describe", "diff", "history", "yaml", "json", "-oyaml", "-ojson") ||
		strings.HasPrefix(text, "mcp_") && anyWord(words, "*kube*", "*k8s*", "openshift") {
		printers = append(printers, PrintsCluster)
	}
	return printers
}

// gitWords returns the arguments of the effect's command, if that is git.
func gitWords(e *effect.Effect) []string {
	if n := len(e.Commands); n > 0 && e.Commands[n-1].Program == "git" {
		return strings.Fields(e.Commands[n-1].Text)[1:]
	}
	return nil
}

// assessGitOutput notes the secrets that a query of the workspace's repository may print: in its settings, or in a secret file that it has stored.
func (a *assessor) assessGitOutput(e *effect.Effect, words []string) {
	repo, ok := git.Find(a.Workspace.Root())
	words = words[slices.Index(words, e.GitVerb)+1:]
	var files []string
	switch {
	case !ok:
	case effect.WildcardAny(e.GitVerb, "remote", "ls-remote", "config", "var"):
		files = a.copiesAmong([]string{repo.Common + "/config"}, nil, maxLookNamed)
	case e.GitVerb == "status" && !anyWord(words, "-v*", "--verbose"):
	case e.GitVerb == "status", slices.ContainsFunc(words, git.AsksForPatch), anyWord(append(words, e.GitVerb), printingVerbs...) && !e.Summarises:
		files = a.storedSecrets(repo, e, words)
	}
	if len(files) > 0 {
		e.Secrets, e.Glimpse = files, a.glimpseOfCopies()
	}
}

// storedSecrets returns the secret files that git has or is about to get, as far as the query reaches them.
func (a *assessor) storedSecrets(repo git.Repo, query *effect.Effect, words []string) []string {
	var named, gone []string
	var stashes bool
	uncommitted := effect.WildcardAny(query.GitVerb, "diff", "status") && !slices.ContainsFunc(gitWords(query), func(word string) bool {
		return !effect.WildcardAny(word, "-*", query.GitVerb, "HEAD", ".")
	})
	for i := range a.effects {
		switch e := &a.effects[i]; {
		case !e.OnlyReads():
			uncommitted = false
			stashes = stashes || a.Garbles && anyWord(gitWords(e), "stash") && anyWord(gitWords(e), "-u*", "-a*", "--all", "--include-untracked")
		case e.Source != query.Source || e.Kind != effect.Read:
		case exists(e.Path):
			named = append(named, e.Location())
		default: // a revision, or a path that is there no more
			gone = append(gone, e.Location())
		}
	}
	if query.GitVerb == "grep" && gone == nil && !anyWord(words, "--cached") { // a search of the working tree is a read like any other
		return nil
	}
	reachesAll, reached := named == nil || !keepsToPaths(words), slices.Concat(named, gone)
	files, _, complete := a.Sought.PastSecrets(a.ctx, time.Second)
	present := a.Sought.SecretFiles(a.ctx)
	tracked := a.askGit(present, a.trackedAmong)
	files = append(files, a.copiesAmong(slices.DeleteFunc(present, func(file string) bool { return !tracked[file] && !stashes }), nil, maxLookNamed)...)
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		if uncommitted {
			differs, err := repo.Differs(a.ctx, "HEAD", ":(literal)"+file)
			return err == nil && !differs
		}
		holdsIt := func(dir string) bool { return a.System.Within(file, dir) }
		namesItsFolder := func(word string) bool { return strings.Contains(strings.TrimPrefix(file, repo.Top), "/"+word+"/") }
		return !reachesAll && !slices.ContainsFunc(reached, holdsIt) && !slices.ContainsFunc(words, namesItsFolder)
	})
	if !complete && !uncommitted && (reachesAll || slices.ContainsFunc(named, isDir)) { // the rest of the history may hold any
		files = append(files, repo.Common)
	}
	return files
}

// keepsToPaths reports whether a query that names some paths prints no others. It may with a pattern, or with a commit beside REVISION:PATH.
func keepsToPaths(words []string) bool {
	var blobs, others bool
	for _, word := range words {
		switch {
		case effect.WildcardAny(word, ":!*", ":^*", ":(exclude)*"), word != "--full-diff" && strings.HasPrefix(word, "-"):
		case effect.WildcardAny(word, "--full-diff", ":(*", ":/*"), strings.ContainsAny(word, "*?["):
			return false
		case strings.Contains(word, ":"):
			blobs = true
		default:
			others = true
		}
	}
	return !blobs || !others
}
