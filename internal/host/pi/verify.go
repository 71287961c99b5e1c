package pi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/paths"
)

// Verify implements [host.Host].
func (h Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	err := h.Enabled(sys, dir)
	if binary := installedBinary(sys); binary != "" {
		input := host.Object(nil).Text("path", host.ProbePath(sys))
		event := host.Object(nil).Text("type", toolCall).Text("cwd", dir).Text("toolName", "write").Add("input", input)
		err = errors.Join(err, host.Probe(ctx, name, sandbox.Quote([]string{binary, "hook", name, "--talk"}), event, "decision"))
	}
	return err
}

// Enabled implements [host.Host].
func (h Host) Enabled(sys paths.System, _ string) error {
	folder, binary := extensionFolder(sys), installedBinary(sys)
	if binary == "" {
		return fmt.Errorf("%s has no stile extension: run `stile install pi`", agentFolder(sys))
	}
	setup, err := h.Install(sys, binary)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(setup.Edits, host.Edit.Changes); i >= 0 {
		return fmt.Errorf("%s is missing, changed or from another version: run `stile install pi`", setup.Edits[i].Path)
	}
	if manifest := folder + "/package.json"; exists(manifest) {
		return fmt.Errorf("%s can make pi load something else in place of stile: remove it", manifest)
	}
	settings, err := userSettings(sys)
	if err != nil {
		return err
	}
	if entry := excludedBy(sys, settings.Get("extensions").Array()); entry != "" {
		return fmt.Errorf("%s lists %q under extensions, which switches stile off", settingsFile(sys), entry)
	}
	return nil
}

// installedBinary returns the program that the extension runs, or "".
func installedBinary(sys paths.System) string {
	text, _ := os.ReadFile(extensionFolder(sys) + "/" + binaryFile) // an absent file names none
	_, literal, _ := strings.Cut(string(text), " = ")
	return gjson.Parse(literal).Str
}

// excludedBy returns the entry of pi's list that keeps the extension from loading, or "".
// A "-path" beats a "+path", which beats a "!pattern".
func excludedBy(sys paths.System, entries []gjson.Result) string {
	file, excluded, forced := extensionFolder(sys)+"/"+entryFile, "", false
	relative, _ := sys.Rel(file, agentFolder(sys))
	for _, entry := range entries {
		if entry.Str == "" {
			continue
		}
		named := sys.Expand(entry.Str[1:])
		exact := sys.Abs(agentFolder(sys), named) == file
		matches := func(spelling string) bool { return doublestar.MatchUnvalidated(named, spelling) }
		switch sign := entry.Str[0]; {
		case sign == '-' && exact:
			return entry.Str
		case sign == '+' && exact:
			forced = true
		case sign == '!' && slices.ContainsFunc([]string{file, relative, entryFile}, matches):
			excluded = entry.Str
		}
	}
	if forced {
		return ""
	}
	return excluded
}
