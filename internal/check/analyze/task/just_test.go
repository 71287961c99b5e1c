package task

import "testing"

var justExamples = []example{
	{"recipes", map[string]string{"justfile": `# A comment.
import 'more.just'
import? 'absent.just'
mod web
alias t := test
out := "build" / 'bin' # trailing
mode := if out == "x" { "a" } else if out != "y" {
  "b"
} else { "c" }

@first: (greet "you" mode) && last
    @echo {{out}} {{{{kept}}
    -one \
      two

greet who how='kindly' *$rest:
    echo {{ who }} {{how}} {{rest}}

[group('checks')]
test +args="./...":
    go test {{args}}

[no-cd]
here:
    ls {{justfile_directory()}} '{{env_var("HOME")}}' {{env("DIR", "dist")}}

[working-directory: 'lib']
there:
    ls {{uuid()}}

script:
    #!/usr/bin/env bash
    cd /
      rm x

python:
    #!/usr/bin/env python3
    print(1)

broken: gone
`, "more.just": "last:\n\tdone", "web/mod.just": "build:\n  vite"}, map[string]string{
		"just":                 "export rest=''\necho you b  ¶ done ¶ echo build/bin {{kept}} ¶ one \\\n  two",
		"just first out=x":     "export rest=''\necho you a  ¶ done ¶ echo x {{kept}} ¶ one \\\n  two",
		"just greet a b c d":   "export rest='c d'\necho a b c d",
		"just t":               "go test ./...",
		"just last test -v":    "done ¶ go test -v",
		"just last gone":       "done ¶ ?",
		"just here @src":       `[/p/src] ls /p ''"${HOME}"'' dist`,
		"just here $DIR=/etc":  `ls /p ''"${HOME}"'' /etc`,
		"just there":           "[/p/lib] ls § ¶ ?",
		"just script":          "cd /\n  rm x",
		"just python":          "/usr/bin/env python3 <<<'print(1)'",
		"just web build":       "[/p/web] vite",
		"just web::build last": "[/p/web] vite ¶ done",
		"just broken":          "?",
		"just gone":            "!",
	}},
	{"settings", map[string]string{
		"justfile":       "set positional-arguments\nset shell := ['bash', '-uc']\nexport A := 'b'\nrev := `git describe`\nt x:\n  rm $1",
		"nu/justfile":    "set shell := ['nu', '-c']\nset fallback\nu:\n  ls",
		"open/justfile":  "x:\n  a\ny := (\nz := `b`",
		"multi/justfile": "[unix]\nv:\n  a\n[windows]\nv:\n  b\nw:\n  {{ if os() == 'linux' { 'c' } else { 'd' } }}",
	}, map[string]string{
		"just t a␣b":    "git describe ¶ export A=b\nset -- 'a b'\nrm $1",
		"just u @nu":    "[/p/nu] nu -c ls",
		"just t a @nu":  "git describe ¶ export A=b\nset -- a\nrm $1",
		"just x @open":  "[/p/open] a ¶ ?",
		"just v @multi": "[/p/multi] a ¶ [/p/multi] b",
		"just w @multi": "[/p/multi] d ¶ [/p/multi] c",
	}},
}

func TestJust(t *testing.T) { check(t, justExamples) }
