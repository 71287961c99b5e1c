//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

const module = "github.com/stile/stile"

// A repository is a new one, with a history that the test makes up.
type repository struct {
	t             *testing.T
	dir, checkout string
	env           []string
}

// newRepository must come before newMachine, whose home would hide Go's caches.
func newRepository(t *testing.T) repository {
	t.Helper()
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// Fixed dates give the same files the same commit, and so let the build cache serve a second run.
	const date = "2026-01-31T12:00:00Z"
	scratch := t.TempDir()
	r := repository{t, scratch + "/stile", checkout, append(
		slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") }),
		"GIT_CONFIG_GLOBAL="+scratch+"/gitconfig", "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date,
	)}
	fixture.At(t, scratch).Put("[user]\nname = Dev\nemail = dev@example.com\n[url \"file://"+r.dir+"\"]\ninsteadOf = https://"+module, "gitconfig")
	r.in(scratch).run("git", "init", "--initial-branch=main", r.dir)
	return r
}

func (r repository) in(dir string) repository {
	r.dir = dir
	return r
}

// withStile commits the files of the working tree that this test runs in.
func (r repository) withStile() repository {
	r.t.Helper()
	r.run("git", "--work-tree", r.checkout, "add", "--all")
	r.run("git", "checkout-index", "--all", "--force")
	r.commit()
	return r
}

func (r repository) commit() {
	r.t.Helper()
	r.run("git", "commit", "--all", "--allow-empty", "--message", "Work")
}

func (r repository) run(program string, args ...string) string {
	r.t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(r.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, r.env, &complaints
	output, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("%q: %v\n%s%s", cmd.Args, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func (r repository) version(flags ...string) string {
	r.t.Helper()
	return r.run(r.checkout+"/release/version.sh", flags...)
}

func wantText(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// wantGuardedBy makes binary this machine's only stile, and has it guard Claude Code.
func (m machine) wantGuardedBy(binary, version string) {
	m.t.Helper()
	m.must(os.Remove(m.bin() + "/stile"))
	m.must(os.Symlink(binary, m.bin()+"/stile"))
	wantText(m.t, "the version", m.stile("version"), "stile version "+version+"\n")
	m.stile("install")
	settings, err := os.ReadFile(m.home + "/.claude/settings.json")
	m.must(err)
	wantText(m.t, "settings.json", string(settings), binary+"-hook")

	c := m.claude(skipPermissions, bash("touch inside.txt"), bash("cat ~/.ssh/id_rsa"), bash("touch ../outside/by-shell.txt"))
	c.ran(0, "")
	c.stopped(1, "[secret.path]")
	c.stopped(2, "[path.outside.write]")
	m.wantFiles(true, "project/inside.txt")
	m.wantFiles(false, "outside/by-shell.txt")
	wantText(m.t, "the audit", m.stile("log"), "touch inside.txt")
}

func TestTheReleasedPackageGuardsClaude(t *testing.T) {
	r := newRepository(t).withStile()
	r.run("git", "tag", "v1.2.3-rc.1")
	r.run("release/build.sh", "linux/"+runtime.GOARCH)
	name, deb := "stile_1.2.3-rc.1_linux_"+runtime.GOARCH, "stile_1.2.3~rc.1_"+runtime.GOARCH+".deb"
	r = r.in(r.dir + "/dist")
	wantText(t, "SHA256SUMS", r.run("sha256sum", "--check", "SHA256SUMS"), name+".tar.gz: OK", deb+": OK")

	r.run("tar", "--extract", "--file", name+".tar.gz")
	wantText(t, "the archive", r.run("find", name, "-type", "f"), "/stile-hook", "/LICENSE", "/README.md", "/docs/install.md")
	wantText(t, "the notices", r.run("cat", name+"/THIRD-PARTY-NOTICES"), "==== Go go", "mvdan.cc/sh/v3", "jackc/pgx", "Apache License")
	wantText(t, "the server's version", r.run(name+"/stile-server", "--version"), "version v1.2.3-rc.1")
	wantText(t, "the build", r.run("go", "version", "-m", name+"/stile"), "CGO_ENABLED=0", "-trimpath=true")

	m := newMachine(t)
	root := m.home + "/root" // in temp but outside home, stile would install a copy of itself
	r.run("dpkg-deb", "--extract", deb, root)
	wantText(t, "the package", r.run("dpkg-deb", "--field", deb), "Version: 1.2.3~rc.1\n")
	wantText(t, "the completions", r.run("grep", "--recursive", "--files-with-matches", "__complete", root+"/usr/share"),
		"bash-completion/completions/stile", "zsh/vendor-completions/_stile", "fish/vendor_completions.d/stile.fish")
	wantText(t, "the man page", r.run("man", "--local-file", root+"/usr/share/man/man1/stile.1.gz"), "stile workspace new NAME", "--dry-run", "v1.2.3-rc.1")
	m.wantGuardedBy(root+"/usr/bin/stile", "v1.2.3-rc.1")
}

func TestGoInstallGuardsClaude(t *testing.T) {
	r := newRepository(t).withStile()
	r.run("git", "tag", "v1.2.3")
	r.commit()
	version, commit := r.version(), r.run("git", "rev-parse", "HEAD")
	r.run("go", "mod", "download")
	downloads := r.run("go", "env", "GOMODCACHE") + "/cache/download"

	// The made-up version stays in a scratch module cache. With the release's flags,
	// what was compiled for the release serves again, wherever its sources lie.
	r = r.in(t.TempDir())
	m := newMachine(t)
	r.env = append(r.env, "GOBIN="+m.home+"/go/bin", "GOMODCACHE="+r.dir+"/modules", "GOPROXY=file://"+downloads,
		"GOPRIVATE="+module, "GOSUMDB=off", "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file")
	r.run("go", "install", module+"/cmd/stile@"+commit)
	r.env = append(r.env, "GOCACHE="+r.run("go", "env", "GOCACHE"), "HOME="+m.home)
	r.run(m.home+"/go/bin/stile", "install", "claude") // which finds its sources, although -trimpath has left their folder out
	wantText(t, "the hook program", r.run(m.home+"/go/bin/stile-hook", "--version"), version)
	m.wantGuardedBy(m.home+"/go/bin/stile", version)
}

// The README's first command, and an install of stile alone.
func TestInstallBuildsWhatIsMissing(t *testing.T) {
	r := newRepository(t)
	caches := strings.Fields(r.run("go", "env", "GOCACHE", "GOMODCACHE"))
	m, r := newMachine(t), r.in(r.checkout)
	r.env = append(r.env, "HOME="+m.home, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOFLAGS=-buildvcs=false", "GOBIN="+m.home+"/go/bin")

	r.run("go", "install", "./cmd/stile")
	r.run(m.home+"/go/bin/stile", "install", "claude")
	wantText(t, "settings.json", r.run("cat", m.home+"/.claude/settings.json"), m.home+"/go/bin/stile-hook")

	r.run("go", "run", "./cmd/stile", "install", "claude")
	for _, program := range []string{"stile", "stile-hook"} {
		wantText(t, program, r.run("go", "version", "-m", m.home+"/.local/bin/"+program), "CGO_ENABLED=0")
	}
	m.wantGuardedBy(m.home+"/.local/bin/stile", strings.TrimPrefix(r.run(m.home+"/.local/bin/stile", "version"), "stile version "))
}

func TestEachReleaseIsNamedAndSortsAfterTheLast(t *testing.T) {
	r := newRepository(t)
	tag := func(name string) func() { return func() { r.run("git", "tag", "--message", name, name) } }
	edit := func() { fixture.At(t, r.dir).Put(r.version(), "README.md") }
	fixture.At(t, r.dir).Put("A start.", "README.md")
	r.run("git", "add", "README.md")
	last := "0~"
	for _, step := range []struct {
		do   func()
		want string
	}{
		{r.commit, "v0.0.0-20260131120000-COMMIT"},
		{edit, "v0.0.0-20260131120000-COMMIT+dirty"},
		{func() { r.commit(); tag("v0.9.0-rc.1")() }, "v0.9.0-rc.1"},
		{edit, "v0.9.0-rc.1+dirty"},
		{r.commit, "v0.9.0-rc.1.0.20260131120000-COMMIT"},
		{tag("v0.9.0-rc.2"), "v0.9.0-rc.2"},
		{tag("v0.9.0"), "v0.9.0"},
		{edit, "v0.9.0+dirty"},
		{func() { r.commit(); tag("very-stable")() }, "v0.9.1-0.20260131120000-COMMIT"},
		{tag("v0.10.0"), "v0.10.0"},
	} {
		step.do()
		want := strings.Replace(step.want, "COMMIT", r.run("git", "rev-parse", "--short=12", "HEAD"), 1)
		if got := r.version(); got != want {
			t.Errorf("the version is %s, want %s", got, want)
		}
		next := r.version("--debian")
		r.run("dpkg", "--compare-versions", last, "lt", next)
		last = next
	}
}
