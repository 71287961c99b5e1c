//go:build unix

package shell

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// A generated script starts this far below the root of its scratch tree.
const (
	scratchDepth = 24
	// maxClimbs bounds the ".." that one script can run, loops and calls included.
	maxClimbs = 12
)

// generator writes scripts that only move, assign and touch. They cannot leave
// the scratch tree: no path is absolute but through HOME or a past directory, no
// variable is ever empty, and none can climb as far as the tree is deep.
type generator struct {
	*rand.Rand
	zsh        bool
	names      int
	climbs     int
	iterations int // how often the current command can run
	inLoop     bool
	funcs      []string
}

// maxCalls bounds the turns of a function's body.
const maxCalls = 4

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) folder() string {
	if g.IntN(6) == 0 && g.climbs+g.iterations <= maxClimbs {
		g.climbs += g.iterations
		return g.pick("..", "../a", "link/..")
	}
	if g.zsh && g.IntN(3) == 0 {
		return g.pick("./$x:h", `"./$y:t"`, "./${x:r}", "./$w[1]", "./${w[-1]}", "./$w[2,2]", "./$=x", "./$~y")
	}
	return g.pick("a", "b", "a/b", "gone", "link", ".", "./$x", `"./$y"`, "~", "~/a", "./${x%/b}", "./${z:-b}")
}

// zshSimple is a command that bash lacks, or runs in another way.
func (g *generator) zshSimple() string {
	file := func() string { return g.folder() + "/" + g.name("f") }
	switch g.IntN(5) {
	case 0:
		return g.pick("w=(b a)", "w=(a/b gone)", "w+=b", "w=($w[2] $x)", "x=$w[2]", "y=$x:t", "{ print -r b | read x; }")
	case 1:
		return g.pick("chdir ", "noglob cd ", "builtin cd ", "cd -q ") + g.folder()
	case 2:
		return "{ true | cd " + g.folder() + "; }"
	case 3:
		return "{ () { " + g.pick("cd ./$y", "local x=b", "set -- b; y=$argv[1]") + "; touch " + file() + "; }; }"
	}
	return "true " + g.pick(">! ", ">>| ", "&>! ") + file() + " > " + file()
}

func (g *generator) simple() string {
	if g.zsh && g.IntN(4) == 0 {
		return g.zshSimple()
	}
	switch g.IntN(12) {
	case 0, 1:
		return g.pick("cd ", "cd ", "cd -- ", "cd -P ") + g.folder()
	case 2:
		return g.pick("cd", "cd - >/dev/null", "true", "false", `[ "$x" = a ]`, "[ -d a ]", "[[ $y == a* && $x != b || $x == gone ]]")
	case 3, 4:
		return g.pick("x=", "y=", "export x=") + g.pick("a", "b", "a/b", "gone", "$y", "$x/b", "$(echo b)", "$([ -d b ] && echo b || echo a)")
	case 5:
		if g.inLoop {
			return "{ [ -d b ] && " + g.pick("break", "continue") + "; }"
		}
		return "{ cd " + g.folder() + " || exit; }"
	case 6:
		if len(g.funcs) > 0 && g.iterations == 1 {
			f := g.funcs[0]
			g.funcs = g.funcs[1:]
			return f + " " + g.pick("a", "b")
		}
	}
	return g.pick("", "", "x=b ") + "touch " + g.folder() + "/" + g.name("f")
}

func (g *generator) list(depth int) string {
	text := g.command(depth)
	for range g.IntN(3) {
		text += g.pick("; ", "\n", " && ", " || ") + g.command(depth)
	}
	return text
}

func (g *generator) command(depth int) string {
	if depth == 0 {
		return g.simple()
	}
	depth--
	switch g.IntN(14) {
	case 0:
		return "{ " + g.list(depth) + "; }"
	case 1:
		return "( " + g.list(depth) + " )"
	case 2:
		return "if " + g.pick("", "! ") + g.simple() + "; then " + g.list(depth) + "; else " + g.list(depth) + "; fi"
	case 3:
		return "case $x in a) " + g.list(depth) + ";; *b) " + g.list(depth) + ";; esac"
	case 4:
		return "for " + g.pick("x", "y") + " in a " + g.pick("b", "gone") + "; do " + g.body(depth) + "; done"
	case 5:
		n := g.name("n")
		return fmt.Sprintf("{ %s=0; while [ $%[1]s -lt 2 ]; do %[1]s=$((%[1]s + 1)); %s; done; }", n, g.body(depth))
	case 6:
		return "{ { " + g.list(depth) + "; } " + g.pick("| true", "& wait") + "; }"
	case 7:
		return "{ true | { " + g.list(depth) + "; }; }"
	}
	return g.simple()
}

// body is that of a loop with two turns.
func (g *generator) body(depth int) string {
	defer func(iterations int, inLoop bool) { g.iterations, g.inLoop = iterations, inLoop }(g.iterations, g.inLoop)
	g.iterations, g.inLoop = 2*g.iterations, true
	return g.list(depth)
}

func (g *generator) script() string {
	g.iterations = maxCalls
	text := "x=a y=b w=(a b); unset z; " + g.pick("", "", "", "set -e; ") +
		"f() { " + g.pick("", "local x=$1; ", "y=$1; ", "cd ./$1 || return; ") + g.list(1) + "; }\n"
	g.iterations, g.funcs = 1, slices.Repeat([]string{"f"}, maxCalls)
	return text + g.list(2) + "\ntouch ./" + g.name("f")
}

// scratch makes the tree, and returns its root and the folder that scripts start in.
func scratch(t *testing.T) (root, start string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	start = root + strings.Repeat("/d", scratchDepth)
	for _, dir := range []string{"a/a", "a/b/b", "b/a", "home/a/b", "home/b"} {
		if err := os.MkdirAll(start+"/"+dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("a/b", start+"/link"); err != nil {
		t.Fatal(err)
	}
	return root, start
}

// runIn has a real shell run a harmless text, and returns what it prints.
func runIn(t *testing.T, shell, text, start string) string {
	t.Helper()
	if _, err := exec.LookPath(shell); err != nil && os.Getenv("CI") == "" {
		t.Skip(shell + " is not installed")
	}
	cmd := exec.CommandContext(t.Context(), shell, "-c", text)
	cmd.Dir, cmd.Env = start, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + start + "/home", "PWD=" + start}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(output), "syntax error") || strings.Contains(string(output), "parse error") {
		t.Errorf("%s did not run %s\n%s%v", shell, text, output, err)
	}
	return string(output)
}

// takeFiles returns the files that a script has made, and removes them again.
func takeFiles(t *testing.T, root string) (made []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(p string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		made = append(made, p)
		return os.Remove(p)
	})
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// predict returns the files that a script may touch, and the names of those whose folder is unknown.
func predict(dialect effect.Dialect, text, start string) (files, unplaced, findings []string) {
	sys := paths.System{OS: "linux", User: "me", Home: start + "/home"}
	h := newRecorder(sys)
	h.link, h.target = start+"/link", "a/b"
	h.shell.Run(Script{Command: Command{Site: Site{Dir: start}}, Text: effect.Literal(text), Dialect: dialect, OwnProcess: true})
	for _, cmd := range slices.Concat(h.commands, h.writes) {
		if file := cmd.Words[1]; file.Known() && (cmd.Dir != "" || sys.IsAbs(file.Text)) {
			resolved, _ := h.ResolveDir(sys.Join(cmd.Dir, file.Text))
			files = append(files, resolved)
		} else {
			unplaced = union(unplaced, []string{filepath.Base(file.Text)})
		}
	}
	return files, unplaced, slices.DeleteFunc(h.events, func(event string) bool { return event[0] != '!' })
}

func TestEveryFileThatBashMakesIsPredicted(t *testing.T) { checkGenerated(t, "bash") }
func TestEveryFileThatZshMakesIsPredicted(t *testing.T)  { checkGenerated(t, "zsh") }

func checkGenerated(t *testing.T, shell string) {
	t.Helper()
	dialect := effect.Shell{shell}.Dialects()[0]
	const scripts = 200
	root, start := scratch(t)
	var made, unknown int
	for seed := range uint64(scripts) {
		text := (&generator{Rand: rand.New(rand.NewPCG(seed, 0)), zsh: dialect == effect.Zsh}).script()
		files, unplaced, findings := predict(dialect, text, start)
		runIn(t, shell, text, start)
		for _, file := range takeFiles(t, root) {
			made++
			switch {
			case slices.Contains(files, file):
			case slices.Contains(unplaced, filepath.Base(file)), len(findings) > 0:
				unknown++
			default:
				t.Errorf("seed %d: %s was not predicted for\n%s", seed, file, text)
			}
		}
	}
	t.Logf("%d scripts made %d files, of which %d were only known as unknown", scripts, made, unknown)
	if made < scripts || unknown*50 > made {
		t.Error("too few files were made, or more than 2% were unknown")
	}
}
