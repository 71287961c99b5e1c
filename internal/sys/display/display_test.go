package display

import (
	"encoding/json"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"plain — naïve 日本語":     "plain — naïve 日本語",
		"a\x1b[2Kb\r\n":         `a\x1b[2Kb\r\n`,
		"\u202egpj.sh\u2066":    `\u202egpj.sh\u2066`,
		"\u009b31m\x7f":         `\u009b31m\x7f`,
		"stray \x9b byte":       `stray \x9b byte`,
		"zero\u200bwidth\u2028": `zero\u200bwidth\u2028`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	const text = "é\u202e\u009b\U000e0041\n"
	shown, err := JSON(text)
	if err != nil {
		t.Fatal(err)
	}
	if want := `"é\u202e\u009b\udb40\udc41\n"` + "\n"; shown != want {
		t.Errorf("got %s, want %s", shown, want)
	}
	var decoded string
	if err := json.Unmarshal([]byte(shown), &decoded); err != nil || decoded != text {
		t.Errorf("decoded to %q, %v", decoded, err)
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	if got := Clip("aéé", 4); got != "aé…" {
		t.Errorf("got %q", got)
	}
}
