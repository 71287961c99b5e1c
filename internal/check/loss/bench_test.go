package loss_test

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// BenchmarkLossCheck weighs commands in a repository of 100,000 committed files,
// of which one is edited.
func BenchmarkLossCheck(b *testing.B) {
	const edited = "src/d000/f00.txt"
	p := emptyProject(b)
	p.Put("[gc]\nauto = 0", "../.config/git/config")
	for i := range 100_000 {
		name := fmt.Sprintf("src/d%03d/f%02d.txt", i/100, i%100)
		p.Put("text", name)
		// Git rereads a file that is as new as the index, which few real ones are.
		must(b, os.Chtimes(p.top+"/"+name, time.Time{}, time.Now().Add(-time.Hour)))
	}
	p.Git("init", "-b", "main")
	p.commit("Start")
	p.Put("edited", edited)
	for _, c := range []struct{ name, command, want string }{
		{"file", "rm " + edited, edited},
		{"folder", "rm -r src/d500", nothing},
		{"tree", "rm -r src", "bulk: " + edited},
		{"reset", "git reset --hard", "bulk: " + edited},
		{"clean", "git clean -fdx", nothing},
		{"switch", "git switch main", nothing},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if got := p.weigh(p.top, c.command); got != c.want {
					b.Fatalf("got %s, want %s", got, c.want)
				}
			}
		})
	}
}
