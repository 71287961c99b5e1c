package effect

import (
	"slices"
	"strings"
	"testing"
)

var patchMarks = strings.NewReplacer("«", patchBegin+"\n", "»", "\n"+patchEnd+"\n")

// Each text that parses names the files that Codex 0.177 changes for it, if it changes any.
var patchCases = map[string]string{
	"«*** Add File: a b\n+x\n+*** Delete File: c»":                "add a b",
	"«  *** Add File: a  \n+x\n\t*** Delete File: b»":             "add a, delete b",
	"«*** Update File: a\n@@ f()\n-1\n+2\n *** Delete File: b»":   "update a",
	"«*** Update File: a\n-1\n\n*** Delete File: b  »":            "update a, delete b",
	"«*** Update File: a\n*** Move to: b \n@@\n+2»":               "move a to b",
	"«*** Update File: a\n*** End of File\n*** Move to: b\n+2»":   "move a to b",
	"«*** Update File: a\n *** Move to: b\n+2»":                   "update a",
	"«*** Environment ID: x\n*** Delete File: a»" + patchEnd:      "delete a",
	"\n «*** Delete File: ~/a»\n ":                                "delete ~/a",
	"<<'EOF'\n«*** Delete File: a»EOF\n":                          "delete a",
	patchBegin + "\r\n*** Delete File: a\r\n" + patchEnd + "\r\n": "delete a",

	"":                             "fault: ",
	patchBegin:                     "fault: ",
	"Here:\n«*** Delete File: a»":  "fault: delete a",
	"<<X\n«*** Delete File: a»X\n": "fault: delete a",
	"«*** Delete File: a»«*** Delete File: b»":   "fault: delete a, delete b",
	"«*** Delete File:a»":                        "fault: delete a",
	"«*** Delete File:  /a»":                     "fault: delete /a",
	"«*** Delete File: .s\tsh/a»":                "fault: delete .ssh/a",
	"«*** delete file: a»":                       "fault: ",
	"«*** Add File: a\nx»":                       "fault: add a",
	"«*** Update File: a\n+2\n*** Move to: b»":   "fault: update a",
	"«*** Update File: a\n\t*** Delete File: b»": "fault: update a",
}

func TestParsePatch(t *testing.T) {
	for text, want := range patchCases {
		call := Call{Op: OpPatch, Patch: patchMarks.Replace(text)}
		got := call.Label()
		if _, err := ParsePatch(call.Patch); err != nil {
			got = "fault: " + got
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// FuzzParsePatch checks that no text hides a header from the parser.
func FuzzParsePatch(f *testing.F) {
	for text := range patchCases {
		f.Add(patchMarks.Replace(text), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, at uint8) {
		files, err := ParsePatch(text)
		for _, file := range files {
			if err == nil && file.Name == "" || file.Act == PatchAdd && strings.Count(file.Content(), "\n") != len(file.Lines) {
				t.Errorf("%q gives %#v", text, file)
			}
		}
		lines := strings.Split(text, "\n")
		with := func(line string) string {
			return strings.Join(slices.Insert(slices.Clone(lines), int(at)%(len(lines)+1), line), "\n")
		}
		deleting := with("*** Delete File: victim")
		files, _ = ParsePatch(deleting)
		if !slices.ContainsFunc(files, func(f PatchedFile) bool { return f.String() == "delete victim" }) {
			t.Errorf("%q hides a delete: %v", deleting, files)
		}
		moving := with("*** Move to: victim")
		files, err = ParsePatch(moving)
		if err == nil && !slices.ContainsFunc(files, func(f PatchedFile) bool { return f.MoveTo == "victim" }) {
			t.Errorf("%q hides a move: %v", moving, files)
		}
	})
}
