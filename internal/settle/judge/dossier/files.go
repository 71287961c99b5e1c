package dossier

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// Scripts returns the scripts and task files that a call runs, as they are on
// disk. The effects are those of analysis, before any decision.
func Scripts(sys paths.System, found []effect.Effect) (scripts []Document) {
	files, seen := fileBudget{sys: sys}, map[string]bool{}
	for i := range found {
		file := found[i].Location()
		if found[i].Rule != effect.ScriptRead || seen[file] {
			continue
		}
		seen[file] = true
		switch text, err := textfile.Read(file); {
		case errors.Is(err, fs.ErrNotExist): // the call writes it, so its text is in the call
		case slices.ContainsFunc(found, func(e effect.Effect) bool { return e.Location() == file && len(e.Secrets) > 0 }):
			scripts = append(scripts, dropped(sys.Abbreviate(file), len(text), secretFile))
		case err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
			scripts = append(scripts, dropped(sys.Abbreviate(file), len(text), notText))
		default:
			scripts = append(scripts, files.take(file, text, Code))
		}
	}
	return scripts
}

// Guidance returns the user's guidance for stile and for the agent, which is the first of agentFiles, and then
// the project's from the disk's top down to dir. A project's is shown only if it is trusted.
func Guidance(sys paths.System, ws effect.Workspace, dir string, agentFiles []string, trusted bool) (guidance []Document, err error) {
	files, users := fileBudget{sys: sys}, [][]string{{sys.Config + "/AGENTS.md"}, agentFiles}
	for i, candidates := range append(users, projectGuidance(sys, ws, dir)...) {
		file, text, err := firstOf(candidates)
		// A variable that moves an agent's folder may come from the project.
		own := i == 0 || i == 1 && !ws.Contains(sys, sys.Real(file)) && !sys.InSharedTemp(sys.Real(file))
		switch {
		case file == "":
			continue
		case !own && !trusted:
			guidance = append(guidance, dropped(sys.Abbreviate(file), len(text), untrusted))
		case !own && !strings.EqualFold(path.Ext(sys.Real(file)), ".md"): // a link may lead to a secret
			guidance = append(guidance, dropped(sys.Abbreviate(file), 0, notText))
		case err != nil:
			return nil, fmt.Errorf("%s: %w", sys.Abbreviate(file), err)
		default:
			guidance = append(guidance, files.take(file, text, prose))
		}
		guidance[len(guidance)-1].Own = own
	}
	return guidance, nil
}

func prose(path, text string) Document { return shown(path, secret.Redact(text)) }

// projectGuidance lists the folders that may each give one file, the outermost first.
func projectGuidance(sys paths.System, ws effect.Workspace, dir string) (places [][]string) {
	if dir = sys.Real(dir); !ws.Contains(sys, dir) {
		dir = ws.Root()
	}
	for below := ""; dir != "" && dir != below; below, dir = dir, sys.Dir(dir) {
		if ws.Contains(sys, dir) || !sys.InSharedTemp(dir) {
			in := strings.TrimSuffix(dir, "/")
			places = slices.Insert(places, 0, []string{in + "/AGENTS.override.md", in + "/AGENTS.md", in + "/CLAUDE.md", in + "/GEMINI.md"})
		}
	}
	return places
}

func firstOf(files []string) (file string, text []byte, err error) {
	for _, file := range files {
		if text, err := textfile.Read(file); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, textfile.ErrFolder) {
			return file, text, err
		}
	}
	return "", nil, nil
}
