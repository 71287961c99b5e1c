package effect

import (
	"strings"
	"testing"
)

// Each text that parses names the files that Codex 0.177 changes for it, if it changes any.
func TestParsePatch(t *testing.T) {
	marks := strings.NewReplacer("«", patchBegin+"\n", "»", "\n"+patchEnd+"\n")
	for text, want := range map[string]string{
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
	} {
		call := Call{Op: OpPatch, Patch: marks.Replace(text)}
		got := call.Label()
		if _, err := ParsePatch(call.Patch); err != nil {
			got = "fault: " + got
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParsePatch(f *testing.F) {
	f.Add(patchBegin + "\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n@@\n-1\n" + patchEnd)
	f.Fuzz(func(t *testing.T, text string) {
		files, err := ParsePatch(text)
		for _, file := range files {
			if err == nil && file.Name == "" || file.Act == PatchAdd && strings.Count(file.Content(), "\n") != len(file.Lines) {
				t.Errorf("%q gives %#v", text, file)
			}
		}
	})
}
