package shell

import "testing"

func TestMisreadSpellingsAreUnknown(t *testing.T) {
	table{
		": ${x:-<(p)}":              "!unknown.syntax",
		": ${x/a/<(p)}":             "!unknown.syntax",
		"[[ a =~ (<(p)) ]]":         "!unknown.syntax",
		": \"$\\\n(p)\"":            "!unknown.syntax",
		": `: '`; p; : `'`":         "!unknown.syntax",
		"let 0||p":                  "!unknown.syntax",
		": `: <<'E'`\np\nE":         "!unknown.syntax",
		"a=(1)#; p":                 "!unknown.syntax",
		": {a['$(p)']}>/dev/null":   "!unknown.syntax",
		": <<E\nE\\\n\np\nE":        "!unknown.syntax",
		": <<E\n${x:-\nE\np\n}\nE":  "!unknown.syntax",
		": $(: <<E\nE)\np\nE\n)":    "!unknown.syntax",
		": <<'E'F\na\\\nEF\np\nEF":  "!unknown.syntax",
		": <<$'\\x45'\nE\np\n\\x45": "!unknown.syntax",
	}.check(t)
}

func TestUsualSpellingsPass(t *testing.T) {
	table{
		"let i++ || p":                     "p",
		": `: \\`p\\``":                    "p",
		": <<'E'\n$\\\nEnds (here)\nE":     "",
		": <<\\E <<-\"F\"\na\nE\n\tb\n\tF": "",
	}.check(t)
}
