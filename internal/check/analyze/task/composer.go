package task

import (
	"encoding/json"
	"path"
	"strings"
)

// composerFile is a composer.json being read.
type composerFile struct {
	*reader
	scripts node
	exports string // grows with each @putenv
}

func (r *reader) readComposer() {
	file, text, ok := r.nearest("composer.json")
	if !ok {
		return
	}
	r.body.File = file
	root := r.decode(text, json.Unmarshal)
	c := composerFile{reader: r, scripts: root.get("scripts")}
	names := []string{r.Name}
	for name, aliases := range root.get("scripts-aliases").entries() {
		if aliases.lists(r.Name) {
			names = append(names, name)
		}
	}
	switch r.Name {
	case "install", "update":
		names = []string{"pre-" + r.Name + "-cmd", "pre-autoload-dump", "post-autoload-dump", "post-" + r.Name + "-cmd"}
	case "dump-autoload":
		names = []string{"pre-autoload-dump", "post-autoload-dump"}
	}
	for _, name := range names {
		if c.scripts.get(name).exists() {
			r.body.Found = true
			c.run(name, withArgs("", r.Args))
		}
	}
}

// run adds a script, given its arguments as shell text.
func (c *composerFile) run(name, args string) {
	if !c.enterOnce(name, args, c.exports) {
		return
	}
	defer c.leave()
	for _, item := range c.scripts.get(name).items() {
		command := item.text()
		switch {
		case strings.Contains(command, "@no_additional_args"):
			command = strings.ReplaceAll(command, " @no_additional_args", "")
		case strings.Contains(command, "@additional_args"):
			command = strings.ReplaceAll(command, " @additional_args", args)
		case !strings.HasPrefix(command, "@putenv "):
			command += args
		}
		c.command(name, command)
	}
}

func (c *composerFile) command(name, command string) {
	word, _, _ := strings.Cut(command, " ")
	rest := command[len(word):]
	switch reference, refers := strings.CutPrefix(word, "@"); {
	case word == `Composer\Config::disableProcessTimeout`:
	case word == "@putenv":
		variable, value, _ := strings.Cut(strings.TrimSpace(rest), "=")
		c.exports += export(variable, value)
	case word == "@php" || word == "@composer":
		c.step(name, path.Dir(c.body.File), c.exports, command[1:])
	case refers && c.scripts.get(reference).exists():
		c.run(reference, rest)
	case refers, strings.Contains(word, "::"), strings.Contains(word, `\`) && strings.HasSuffix(word, "Command"):
		c.markPartial() // PHP code, or a script that a plugin adds
	default:
		c.step(name, path.Dir(c.body.File), c.exports, command)
	}
}
