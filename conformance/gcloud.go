package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

// riskyName matches the names of flags that may touch a file, run something or reveal a secret.
var riskyName = regexp.MustCompile(`-(file|dir|directory|destination|out|output|command|show-.*|.*secret.*|.*password.*|delete.*|force)$`)

// commandTree is what gcloud completes its words from.
type commandTree struct {
	Commands map[string]commandTree
	Flags    map[string]json.RawMessage
}

// withCommandTree compares every command of gcloud that runs unasked with its flags.
func (c *comparison) withCommandTree(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var tree commandTree
	_, literal, _ := bytes.Cut(text, []byte("TREE = "))
	if err := json.Unmarshal(literal, &tree); err != nil {
		return fmt.Errorf("%s is not gcloud_completions.py: %w", file, err)
	}
	c.withCommands(tree, []string{"gcloud"})
	return nil
}

func (c *comparison) withCommands(tree commandTree, words []string) {
	for _, name := range slices.Sorted(maps.Keys(tree.Commands)) {
		c.withCommands(tree.Commands[name], append(slices.Clip(words), name))
	}
	entry, ok := catalog.Describe(words...)
	if !ok || !entry.MayRun || len(tree.Commands) > 0 {
		return
	}
	c.entries++
	for _, name := range slices.Sorted(maps.Keys(tree.Flags)) {
		if _, declared := entry.Flag(name); !declared && entry.AnyFlag && riskyName.MatchString(name) {
			c.add(entry, name+": passes as any flag")
		}
	}
	if !slices.Equal(entry.Words, words) {
		c.add(entry, words[len(words)-1]+": a command is taken for an operand")
	}
}
