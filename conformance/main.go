// Conformance compares the catalog with the programs that are installed, for maintainers.
//
//	go run ./conformance [-all] [-note] [-model PATH] [PROGRAM...]
//
// It reads each entry's manual page and help, in a sandbox, and prints the flags that may do more than
// the entry says. Its findings are leads for a person to read. Once they are dealt with, -note records
// the program's version in its file, and that version is passed over until -all is given.
//
// The package's test runs the catalog's harmless examples, and checks what they really change.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

func main() {
	all := flag.Bool("all", false, "also compare the versions that are already noted")
	note := flag.Bool("note", false, "note each compared version in its program's file")
	model := flag.String("model", "", "the `path` of botocore's data folder for aws, or of gcloud_completions.py for gcloud")
	flag.Parse()
	log.SetFlags(0)

	names := flag.Args()
	if len(names) == 0 {
		names = slices.DeleteFunc(catalog.Programs(), func(name string) bool {
			_, err := exec.LookPath(name)
			return err != nil
		})
	}
	ctx := context.Background()
	if output, err := sandboxed(ctx, nil, "true").CombinedOutput(); err != nil {
		log.Fatalf("bubblewrap does not run: %v\n%s", err, output)
	}
	for _, name := range names {
		if err := compareProgram(ctx, name, *model, *all, *note); err != nil {
			log.Fatal(err)
		}
	}
}

func compareProgram(ctx context.Context, name, model string, all, note bool) error {
	entry, known := catalog.Describe(name)
	if _, err := exec.LookPath(name); err != nil || !known {
		return fmt.Errorf("%s is not both installed and in the catalog", name)
	}
	if !entry.MayRun && entry.Subcommands == nil {
		return nil
	}
	notes, err := readNotes(entry.File)
	if err != nil {
		return err
	}
	version := installedVersion(ctx, name)
	if notes.versions[name] == version && version != unversioned && !all {
		return nil
	}
	c := comparison{seen: map[string]bool{}}
	switch {
	case name == "aws" && model != "":
		err = c.withModels(model)
	case name == "gcloud" && model != "":
		err = c.withCommandTree(model)
	default:
		c.withHelp(ctx, entry, nil)
	}
	if err != nil || c.entries == 0 {
		return err
	}
	fmt.Printf("%s: %s %s: %d compared\n", entry.File, name, version, c.entries)
	for _, finding := range c.findings {
		fmt.Println("  " + finding)
	}
	if note {
		return notes.set(name, version)
	}
	return nil
}

// comparison is what has been found out about one program.
type comparison struct {
	entries  int
	findings []string
	seen     map[string]bool // the texts and findings so far, which aliases and shared flags repeat
}

func (c *comparison) isNew(text string) bool {
	seen := c.seen[text]
	c.seen[text] = true
	return !seen
}

func (c *comparison) add(entry catalog.Entry, finding string) {
	if c.isNew(finding) {
		c.findings = append(c.findings, strings.Join(entry.Words, " ")+" "+finding)
	}
}

// withHelp compares an entry and those under it. A program answers a subcommand that it lacks with the
// help of one above it, so such texts count for nothing.
func (c *comparison) withHelp(ctx context.Context, entry catalog.Entry, above []string) {
	if entry.MayRun {
		text := documentation(ctx, entry.Words)
		if options := parseOptions(text); len(options) > 0 && !slices.Contains(above, text) {
			if c.isNew(text) {
				c.entries++
			}
			for _, o := range options {
				if doubt := doubtAbout(entry, o); doubt != "" {
					c.add(entry, fmt.Sprintf("%s: %s: %.160s", o.spelling, doubt, o.description))
				}
			}
		}
		above = append(slices.Clip(above), text)
	}
	for _, name := range entry.Subcommands {
		if sub, ok := catalog.Describe(append(slices.Clip(entry.Words), name)...); ok && len(sub.Words) > len(entry.Words) {
			c.withHelp(ctx, sub, above)
		}
	}
}
