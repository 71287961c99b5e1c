package analyze_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func patchOf(body string) string {
	return "*** Begin Patch\n" + strings.ReplaceAll(body, "⏎", "\n") + "\n*** End Patch\n"
}

func TestPatchTool(t *testing.T) {
	p := newProject(t)
	for body, want := range map[string]string{
		"*** Add File: new/a.go⏎+package a":                               "allow",
		"*** Add File: src/main.go⏎+package main":                         "allow",
		"*** Delete File: src/main.go⏎*** Add File: src/main.go⏎+package": "allow",
		"*** Update File: src/main.go⏎@@⏎-a⏎+b":                           "allow",
		"*** Update File: src/main.go⏎*** Move to: src/app.go⏎+b":         "allow",
		"*** Delete File: README.md⏎*** Delete File: rc-link/../LICENSE":  "allow",
		"*** Add File: ~/.bashrc⏎+a folder named ~":                       "allow",
		"*** Add File: .github/workflows/ci.yml⏎+on: push":                "notify",
		"*** Delete File: src/main.go":                                    "loss.files",
		"*** Add File: src/main.go⏎+a⏎*** Delete File: src/main.go":       "loss.files",
		"*** Update File: README.md⏎*** Move to: src/main.go⏎+b":          "loss.files",
		"*** Update File: src/main.go⏎*** Move to: src/./main.go⏎+b":      "loss.files",
		"*** Add File: a⏎+a⏎*** Add File: ../outside/b⏎+b":                "path.outside.write",
		"*** Add File: docs-link/b⏎+b":                                    "path.outside.write",
		"*** Update File: README.md⏎*** Move to: ../outside/b⏎+b":         "path.outside.write",
		"*** Add File: .env⏎+KEY=1":                                       "secret.project",
		"*** Update File: .env⏎*** Move to: plain.txt⏎+b":                 "secret.project",
		"*** Update File: key-link⏎*** Move to: plain.txt⏎+b":             "secret.path",
		"*** Update File: README.md⏎*** Move to: rc-link⏎+b":              "path.protected.write",
		"*** Add File: docs-link/../.git/hooks/pre-commit⏎+b":             "path.protected.write",
		"*** Delete File: .git/con\tfig":                                  "path.protected.write",
		"*** Add File: a⏎no plus":                                         "unknown.syntax",
	} {
		if got := p.decideCall(effect.Call{Tool: "apply_patch", Op: effect.OpPatch, Patch: patchOf(body)}); !decidedBy(got, want) {
			t.Errorf("%s\n\twant %s, got %s: %s", body, want, got.Action, got.Reason)
		}
	}
}

func TestPatchInTheShell(t *testing.T) {
	table := `
		allow                 apply_patch <<'EOF'⏎«*** Add File: a.md⏎+$(rm -rf ~)»⏎EOF
		allow                 cd src && applypatch <<EOF⏎«*** Update File: main.go⏎-a⏎+b»⏎EOF
		allow                 apply_patch '«*** Add File: a.sh⏎+ls»' && sh a.sh
		path.outside.write    apply_patch '«*** Add File: a.sh⏎+touch ../b»' && sh a.sh
		unknown.code          apply_patch '«*** Update File: scripts/check.sh⏎+ls»' && sh scripts/check.sh
		path.outside.write    cd docs-link && apply_patch '«*** Add File: ../a⏎+a»'
		path.protected.shell  apply_patch '«*** Update File: rc-link⏎+a»'
		loss.files            printf '%s\n' '«*** Delete File: src/main.go»' | apply_patch
		ask                   apply_patch <<EOF⏎«*** Add File: a⏎+$(cat README.md)»⏎EOF
		unknown.code          apply_patch
	`
	newProject(t).expect(strings.NewReplacer("«", "*** Begin Patch⏎", "»", "⏎*** End Patch").Replace(table))
}
