package task

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

// A probe is a file in which the command "victim" stands beside any text. The
// text goes in place of ‹›, or as a JSON string in place of «».
type probe struct{ line, file, form string }

func FuzzMake(f *testing.F) {
	fuzz(f, makeExamples, []probe{
		{"make", "Makefile", "probe := $(shell victim)\n‹›"},
		{"make", "Makefile", "‹›\n\nprobe := $(shell victim)"},
		{"make probe", "Makefile", "‹›\n\nprobe: needed\nneeded: ; victim"},
	})
}

func FuzzTaskFiles(f *testing.F) {
	fuzz(f, slices.Concat(justExamples, taskfileExamples, miseExamples, scriptExamples), []probe{
		{"just", "justfile", "‹›\n\nprobe := `victim`"},
		{"just probe", "justfile", "‹›\n\nprobe:\n  victim"},
		{"mise probe", "mise.toml", "‹›\n[tasks.probe]\nrun = 'victim'"},
		{"mise probe", "mise.toml", "tasks.probe.run = [«», 'victim']"},
		{"task probe", "Taskfile.yml", "tasks: {probe: {cmds: [«», victim]}}"},
		{"npm probe", "package.json", `{"scripts": {"probe": «», "postprobe": "victim"}}`},
		{"composer probe", "composer.json", `{"scripts": {"probe": [«», "victim"]}}`},
	})
}

// fuzz hands one text to the runner as any file of an example, and in each probe.
// A body must be within bounds, own up to its holes, and never miss the victim
// while it claims to be whole. Go's fuzzer itself fails a text that takes ten seconds.
func fuzz(f *testing.F, examples []example, probes []probe) {
	f.Helper()
	for i, e := range examples {
		for _, name := range slices.Sorted(maps.Keys(e.files)) {
			for _, line := range slices.Sorted(maps.Keys(e.want)) {
				f.Add(uint8(i), line, name, e.files[name])
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, line, name, text string) {
		files := maps.Clone(examples[int(which)%len(examples)].files)
		files[name] = text
		sound(t, line, files)
		quoted, _ := json.Marshal(text) // text always encodes
		for _, p := range probes {
			file := strings.NewReplacer("‹›", text, "«»", string(quoted)).Replace(p.form)
			if body := sound(t, p.line, map[string]string{p.file: file}); !body.Partial && !strings.Contains(summary(body), "victim") {
				t.Errorf("%s with %q gives %q", p.line, file, summary(body))
			}
		}
	})
}

func sound(t *testing.T, line string, files map[string]string) Body {
	t.Helper()
	body := Read(request(line), disk(files, asIs))
	if len(body.Steps) > maxSteps {
		t.Errorf("%d steps", len(body.Steps))
	}
	for _, step := range body.Steps {
		if step.Dir == "" || strings.Contains(step.Dir+step.Script, effect.Hole) && !body.Partial {
			t.Errorf("%+v is in a body that claims to be whole", step)
		}
	}
	return body
}
