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
