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

// Guidance returns the user's guidance for agents, and then the project's from
// its top down to the call's folder. A project's is shown only if it is trusted.
func Guidance(sys paths.System, ws effect.Workspace, call effect.Call, trusted bool) (guidance []Document, err error) {
	files := fileBudget{sys: sys}
	for i, candidates := range guidanceFiles(sys, ws, call) {
		file, text, err := firstOf(candidates)
		own := i == 0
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

// guidanceFiles lists the places that may each give one file, the user's first.
func guidanceFiles(sys paths.System, ws effect.Workspace, call effect.Call) [][]string {
	places := [][]string{{sys.Config + "/AGENTS.md"}}
	if call.Host == "claude" {
		places[0] = append(places[0], sys.Home+"/.claude/CLAUDE.md")
	}
	dir := sys.Real(call.Dir)
	top := sys.Innermost(dir, ws.Roots)
	if top == "" {
		dir, top = ws.Root(), ws.Root()
	}
	for ; sys.Within(dir, top); dir = sys.Dir(dir) {
		places = slices.Insert(places, 1, []string{dir + "/AGENTS.override.md", dir + "/AGENTS.md", dir + "/CLAUDE.md"})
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
