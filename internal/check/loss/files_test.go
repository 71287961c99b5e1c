package loss_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestDeletes(t *testing.T) {
	p := busyProject(t)
	p.Put("staged", "src/server.go")
	p.Git("add", "src/server.go")
	p.expect(map[string]string{
		"rm src/util.go":                             nothing,
		"rm -f never-existed README.md/x":            nothing,
		"rm -rf tests scripts":                       nothing,
		"rm docs-link":                               nothing,
		"rmdir notes":                                nothing,
		"rm docs/g*":                                 nothing,
		"find docs -name 'g*' -delete":               nothing,
		"rm src/main.go":                             "src/main.go",
		"rm src/server.go":                           "src/server.go",
		"cd notes && rm design-ideas.md":             "notes/design-ideas.md",
		"rm local.db":                                "local.db",
		"rm -r docs":                                 "bulk: docs/plan.md",
		"rm docs/*.md":                               "bulk: docs/plan.md",
		"rm -rf src":                                 "bulk: src/app.ts, src/main.go, src/models/settings.ts +1",
		"find src -name '*.ts' -delete":              "bulk: src/app.ts, src/models/settings.ts",
		"find notes -name '[[:lower:]]*.md' -delete": "bulk: notes/design-ideas.md",
		"git ls-files docs | xargs rm":               nothing,
		"git ls-files '*.go' | xargs rm":             "bulk: src/main.go, src/server.go",
	})
}

func TestOverwritesAndMoves(t *testing.T) {
	busyProject(t).expect(map[string]string{
		"echo x > README.md":             nothing,
		"echo x > new.txt":               nothing,
		"echo x >> docs/plan.md":         nothing,
		"sed -i s/a/b/ src/main.go":      nothing,
		"echo x > docs/plan.md":          "docs/plan.md",
		"truncate -s 0 local.db":         "local.db",
		"cp README.md docs/plan.md":      "docs/plan.md",
		"cp -n README.md docs/plan.md":   nothing,
		"mv docs/plan.md notes":          nothing,
		"mv notes ideas":                 nothing,
		"mv README.md src/main.go":       "src/main.go",
		"mv README.md /tmp/stile-absent": nothing,
		"mv local.db /tmp/stile-absent":  "local.db",
		"mv notes /tmp/stile-absent":     "bulk: notes/design-ideas.md",
	})
}

func TestEarlierStepsCount(t *testing.T) {
	p := busyProject(t)
	for _, command := range []string{
		"mv docs/plan.md build/ && rm -rf build",
		"mv docs/plan.md tests && rm -r tests",
		"mv docs/plan.md README.md && rm README.md",
		"mv docs/plan.md README.md && git restore README.md",
		"mv docs/plan.md tests/ && git clean -f tests",
		"mv notes old && rm -r old",
		"ln -s notes link && rm -r link/",
		"git stash pop && rm README.md",
	} {
		if p.weigh(p.top, command) == nothing {
			t.Errorf("%s: no loss is seen", command)
		}
	}
}

func TestBuildOutput(t *testing.T) {
	p := cleanProject(t, "lib/kept.go", "vendor/kept.go")
	p.Put("*.db\nbuild/\nout/\ntarget/\nvendor/\nprivate/\n*.so", ".gitignore")
	p.Put("output", "build/a/b.js", "web/node_modules/a/index.js", "src/__pycache__/a.pyc", "src/a.o", "src/a.so", "env/pyvenv.cfg", "env/bin/tool")
	p.Put("\x7fELF", "server")
	p.Put("only copy", "out/app.db", "target/.env", "lib/new.go", "vendor/kept.go", "private/notes.txt", "dist/by-hand.js", "plugin.dll")
	p.expect(map[string]string{
		"rm -rf build web src env server": nothing,
		"rm build/a/b.js":                 nothing,
		"rm -r web/node_modules/a":        nothing,
		"git clean -fdx build web src":    nothing,
		"rm -rf out":                      "bulk: out/app.db",
		"rm -rf target":                   "bulk: target/.env",
		"rm -rf lib":                      "bulk: lib/new.go",
		"rm -rf vendor":                   "bulk: vendor/kept.go",
		"rm -rf private":                  "bulk: private/notes.txt",
		"rm -rf dist":                     "bulk: dist/by-hand.js",
		"rm plugin.dll":                   "plugin.dll",
	})
}

func TestOnlyEvidenceMakesAFileDisposable(t *testing.T) {
	p := cleanProject(t, "package.json", "rust/Cargo.toml")
	p.Put("lib/\nbin/\nvendor/\nout/\nbuild/\ntarget/\n*.obj\n*.so", ".gitignore")
	p.Put("Signature: 8a477f597d28d172789f06886806bc55", "tagged/CACHEDIR.TAG")
	p.Put("\x7fELF", "a.o", "a.so", "server", "bought/a.dylib")
	p.Put("\x64\x86", "main.obj")
	p.Put("text", "node_modules/a/a.js", "rust/target/a", "go/vendor/modules.txt", "env/lib/python3/site-packages/a.py", "a/__pycache__/a.pyc")
	want := map[string]loss.Class{"bought/a.dylib": loss.Unique}
	for name := range strings.FieldsSeq("tagged node_modules rust/target go/vendor env/lib/python3/site-packages a/__pycache__ a.o a.so server main.obj") {
		want[name] = loss.Disposable
	}
	for class, names := range map[loss.Class]string{
		loss.Derived: "build/a.js out/run/a.db lib/a.js bin/a vendor/a.go target/a b.o b.so env/pyvenv.cfg env/app.py src/node_modules/a.js b/__pycache__/a.md",
		loss.Unique:  "src/lib/api.ts src/bin/a.rs src/vendor/a.go scan.obj out/a.db dist/a.js untagged/CACHEDIR.TAG",
	} {
		for name := range strings.FieldsSeq(names) {
			p.Put("text", name)
			want[name] = class
		}
	}
	env := loss.Env{System: p.system, Workspace: effect.Workspace{Roots: []string{p.top}}}
	stock, err := loss.TakeStock(t.Context(), loss.Stake{Scopes: loss.Everything(env.Workspace)}, env, 1000)
	must(t, err)
	got := map[string]loss.Class{}
	for _, item := range stock.Items {
		got[strings.TrimPrefix(item.Path, p.top+"/")] = item.Class
	}
	for name, class := range want {
		if found, ok := got[name]; !ok || found != class {
			t.Errorf("%s is of class %d (found: %v), want %d", name, found, ok, class)
		}
	}
	p.expect(map[string]string{
		"rm src/lib/api.ts": "src/lib/api.ts", "git clean -fdX src/lib": "bulk: src/lib/api.ts", "rm scan.obj": "scan.obj",
		"rm -rf build lib bin env tagged node_modules rust/target *.o": nothing,
	})
}

func TestWithoutARepository(t *testing.T) {
	p := emptyProject(t)
	p.Put("text", "package.json", "src/a.js", "dist/a.js", "node_modules/a/a.js", "docs/build/a.md")
	p.expect(map[string]string{
		"rm -rf dist node_modules": nothing,
		"rm src/a.js":              "src/a.js",
		"rm -r docs":               "bulk: docs/build/a.md",
		"git reset --hard":         unsure,
		"git stash":                nothing,
	})
}

func TestNestedRepositoryIsItsOwnOnlyCopy(t *testing.T) {
	p := cleanProject(t, "README.md")
	inner := fixture.At(t, p.top+"/tools/inner")
	inner.Put("text", "a.txt")
	inner.Git("init")
	inner.Git("add", "-A")
	inner.Git("commit", "-m", "Start")
	p.expect(map[string]string{
		"rm tools/inner/a.txt": nothing,
		"rm -rf tools/inner":   "bulk: tools/inner/.git",
		"rm -rf tools":         "bulk: tools/inner/.git",
		"git clean -ffd":       "bulk: tools/inner/.git",
	})
}

func TestFilesTheSessionMade(t *testing.T) {
	p := cleanProject(t, "README.md")
	for i := range 13 {
		p.made = append(p.made, fmt.Sprintf("probes/%c.txt", 'a'+i))
	}
	p.Put("probe", p.made...)
	p.Put("only copy", "notes.txt")
	const swept = "bulk: probes/a.txt, probes/b.txt, probes/c.txt +10"
	p.expect(map[string]string{
		"rm probes/a.txt probes/b.txt":    nothing,
		"echo x > probes/a.txt":           nothing,
		"git clean -f probes/a.txt":       nothing,
		"echo x > new.txt && rm new.txt":  nothing,
		"rm probes/a.txt notes.txt":       "notes.txt",
		"rm probes/a*":                    "bulk: probes/a.txt",
		"rm -r probes":                    swept,
		"git clean -fd probes":            swept,
		"rm " + strings.Join(p.made, " "): "bulk: " + strings.Join(p.made, "; bulk: "),
	})
	if command := "mv notes.txt probes/a.txt && rm probes/a.txt"; p.weigh(p.top, command) == nothing {
		t.Errorf("%s: no loss is seen", command)
	}
}
