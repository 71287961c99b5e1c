package task

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// readPackage reads a script of the nearest package.json.
func (r *reader) readPackage() {
	file, text, ok := r.nearest("package.json")
	if !ok {
		return
	}
	r.body.File = file
	scripts := r.decode(text, json.Unmarshal).get("scripts")
	if r.Name == "" {
		r.body.Found = true // the runner only lists them
		return
	}
	run := func(name string, args []string) {
		if script := scripts.get(name); script.exists() {
			r.body.Found = true
			r.step(name, path.Dir(file), "", withArgs(script.text(), args))
		}
	}
	if names := lifecycle(r.Name, scripts); names != nil {
		for _, name := range names {
			run(name, nil)
		}
		return
	}
	if r.Name == "start" && !scripts.get("start").exists() {
		if _, _, ok := r.first(path.Dir(file), "server.js"); ok {
			r.body.Found = true
			run("prestart", nil)
			r.step("start", path.Dir(file), "", withArgs("node server.js", r.Args))
			run("poststart", nil)
		}
	}
	for _, name := range scriptNames(r.Name, scripts) {
		run("pre"+name, nil)
		run(name, r.Args)
		run("post"+name, nil)
	}
}

// lifecycle lists the scripts of a package manager's own command, which goes by
// the name of one of them.
func lifecycle(name string, scripts node) []string {
	switch name {
	case "install":
		return []string{
			"pnpm:devPreinstall", "preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare",
			"postprepare", "dependencies",
		}
	case "prepack":
		return []string{"prepack", "prepare", "postpack"}
	case "prepublishOnly":
		return []string{"prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"}
	case "version":
		return []string{"preversion", "version", "postversion"}
	case "restart":
		if !scripts.get(name).exists() {
			return []string{"prerestart", "prestop", "stop", "poststop", "prestart", "start", "poststart", "postrestart"}
		}
	}
	return nil
}

// scriptNames returns the names that a name, a glob or pnpm's /regexp/ selects.
func scriptNames(selector string, scripts node) (names []string) {
	if scripts.get(selector).exists() {
		return []string{selector}
	}
	matches := func(name string) bool { return effect.Wildcard(selector, name) }
	if len(selector) > 2 && selector[0] == '/' && strings.HasSuffix(selector, "/") {
		if pattern, err := regexp.Compile(selector[1 : len(selector)-1]); err == nil {
			matches = pattern.MatchString
		}
	}
	for name := range scripts.entries() {
		if matches(name) {
			names = append(names, name)
		}
	}
	return names
}

// readDeno reads a task of deno.json, or else a script of package.json.
func (r *reader) readDeno() {
	if file, text, ok := r.nearest("deno.json", "deno.jsonc"); ok {
		r.body.File = file
		tasks := r.decode(text, asJSONWithComments).get("tasks")
		for _, name := range scriptNames(r.Name, tasks) {
			r.body.Found = true
			r.denoTask(tasks, name, r.Args)
		}
		// A package.json that is nearer than deno.json comes first.
		if nearer, _, ok := r.nearest("package.json"); r.body.Found && (!ok || len(path.Dir(nearer)) <= len(path.Dir(file))) {
			return
		}
	}
	r.readPackage()
}

func (r *reader) denoTask(tasks node, name string, args []string) {
	if !r.enterOnce(name) {
		return
	}
	defer r.leave()
	for _, dependency := range tasks.get(name).get("dependencies").items() {
		names := scriptNames(dependency.text(), tasks)
		if len(names) == 0 {
			r.markPartial()
		}
		for _, name := range names {
			r.denoTask(tasks, name, nil)
		}
	}
	if command := tasks.get(name).or("command"); command.exists() {
		r.step(name, path.Dir(r.body.File), "", withArgs(command.text(), args))
	}
}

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
