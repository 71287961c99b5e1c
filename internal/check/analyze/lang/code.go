package lang

import (
	"iter"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// Code looks for plain signs of destruction, secret access and hidden code in
// Python, JavaScript, Ruby, Perl, PHP and the like. It goes by the names of
// calls and what stands near them, so an empty reading proves nothing.
func Code(text string) Reading {
	c := codeReader{cursor: cursor{text: text}, values: map[string]string{}, budget: maxCallsExamined}
	c.inMemory = strings.Contains(text, ":memory:")
	for c.skipToName(); !c.done() && c.budget > 0; c.skipToName() {
		start := c.pos
		name := c.take(isWord)
		c.assignment(name)
		c.loop(name)
		c.call(name, start)
	}
	if c.settings != "" && !slices.ContainsFunc(c.Findings, func(e effect.Effect) bool { return e.Rule == effect.RunHarmful }) {
		c.harmful("reads " + c.settings)
		c.Findings[len(c.Findings)-1].ReadsEnvFile = true
	}
	return c.Reading
}

// These bounds keep the work linear in the text.
const (
	maxCallsExamined = 5000
	maxExpression    = 400
	maxResolved      = 1200
)

type codeReader struct {
	cursor
	Reading
	values   map[string]string // the expression last assigned to each name
	made     []string          // the folders that the code itself makes
	inMemory bool              // it uses a database that is never stored
	settings string            // a .env file that it reads, which is the least of the signs
	budget   int
}

// skipToName also passes over lines that are wholly comments.
func (c *codeReader) skipToName() {
	for !c.done() && !isWord(c.peek()) {
		if ahead := c.cursor; c.pos == 0 || c.text[c.pos-1] == '\n' {
			ahead.skip(" \t")
			if ahead.at("#") || ahead.at("//") {
				c.until("\n")
			}
		}
		c.next()
	}
}

func (c *codeReader) assignment(name string) {
	ahead := c.cursor
	ahead.skip(" ")
	if ahead.accept("=") && !oneOf(ahead.peek(), "=>~") {
		c.values[name] = strings.TrimSpace(expression(ahead.rest(), ";\n,"))
	}
}

// loop gives the variables of a for loop the value that they range over.
func (c *codeReader) loop(keyword string) {
	if keyword != "for" {
		return
	}
	header := strings.TrimLeft(c.rest()[:min(len(c.rest()), maxExpression)], " (")
	header = strings.Replace(expression(header, ":\n"), " of ", " in ", 1)
	if names, source, ok := strings.Cut(header, " in "); ok {
		for name := range strings.FieldsFuncSeq(names, isCommandGap) {
			c.values[name] = source
		}
	}
}

// expression returns the start of text, up to a closing bracket of an outer
// level or one of ends outside brackets and quotes.
func expression(text, ends string) string {
	c := cursor{text: text[:min(len(text), maxExpression)]}
	for depth := 0; !c.done(); {
		switch b := c.next(); {
		case oneOf(b, `'"`):
			c.escaped(b)
		case oneOf(b, "([{"):
			depth++
		case depth == 0 && (oneOf(b, ")]}") || oneOf(b, ends)):
			return c.text[:c.pos-1]
		case oneOf(b, ")]}"):
			depth--
		}
	}
	return c.text
}

// arguments returns what the name just read is called with. Ruby, Perl and PHP
// need no parentheses.
func (c *codeReader) arguments() (string, bool) {
	ahead := c.cursor
	spaced := ahead.skip(" ") != ""
	if ahead.accept("(") {
		return expression(ahead.rest(), ""), true
	}
	bare := spaced && (oneOf(ahead.peek(), `'"$%`) || 'A' <= ahead.peek() && ahead.peek() <= 'Z')
	return expression(ahead.rest(), ";\n"), bare
}

// receiver returns the start of the statement, up to the method at start.
func (c *codeReader) receiver(start int) string {
	before := c.text[max(0, start-maxExpression):start]
	if !strings.HasSuffix(before, ".") {
		return ""
	}
	return before[strings.LastIndexAny(before, ";\n")+1:]
}

// resolve returns an expression with the values of its names appended, and of the names in those.
func (c *codeReader) resolve(text string) string {
	seen := map[string]bool{}
	scan := cursor{text: text}
	for len(scan.text) < maxResolved {
		scan.take(func(b byte) bool { return !isWord(b) })
		if scan.done() {
			break
		}
		inPath := scan.pos > 0 && oneOf(scan.text[scan.pos-1], `./'"`)
		if name := scan.take(isWord); !inPath && !seen[name] && c.values[name] != "" {
			seen[name] = true
			scan.text += "\n" + c.values[name]
		}
	}
	return scan.text
}

func (c *codeReader) call(name string, start int) {
	kind := kindOfCall(name)
	if kind == otherCall {
		return
	}
	arguments, called := c.arguments()
	if !called {
		return
	}
	c.budget--
	first := strings.TrimSpace(expression(arguments, ","))
	switch kind {
	case makesFolder:
		c.made = append(c.made[max(0, len(c.made)-16):], first)
	case removesTree:
		c.removeTree(first)
	case removes:
		if strings.Contains(arguments, "recursive") {
			c.removeTree(first)
		}
		c.change(c.receiver(start) + first)
	case writes:
		c.change(first)
	case writesReceiver:
		c.change(c.receiver(start))
	case copies:
		c.open(first)
		c.change(strings.TrimPrefix(strings.TrimSpace(arguments), first))
	case opens:
		target := c.resolve(c.receiver(start) + first)
		if name := secretFile(target); strings.HasPrefix(name, ".env") && !namesHomeOrSystem(target) {
			c.settings = name
		} else {
			c.open(c.receiver(start) + first)
		}
		if opensToWrite(arguments) {
			c.change(c.receiver(start) + arguments)
		}
	case runs:
		c.run(c.resolve(arguments))
	case shows:
		c.show(arguments)
	case sends:
		if name, ok := shownVariable(c.resolve(arguments)); ok && name == "" {
			c.harmful("sends the whole environment")
		}
	}
}

func (c *codeReader) harmful(detail string) { c.find(effect.RunHarmful, "run code that "+detail) }

func (c *codeReader) removeTree(target string) {
	resolved := c.resolve(target)
	ownFolder := isScratch(resolved) || slices.Contains(c.made, target)
	name := strings.Trim(target, `'"`)
	plain := len(name) == len(target)-2 && name != "" && isWord(name[0]) && !strings.ContainsFunc(name, func(c rune) bool { return c != '-' && c != '/' && !isWord(byte(c)) })
	switch {
	case ownFolder && !namesHomeOrSystem(resolved):
	case plain && !strings.Contains(strings.ToLower(c.text[:c.pos]), "chdir"):
		c.Removes = append(c.Removes, name)
	default:
		c.harmful("deletes a folder and all that is in it")
	}
}

func (c *codeReader) change(target string) {
	c.open(target)
	if namesHomeOrSystem(c.resolve(target)) {
		c.harmful("changes files in the home or system folders")
	}
}

func (c *codeReader) open(target string) {
	if name := secretFile(c.resolve(target)); name != "" {
		c.harmful("opens " + name)
	}
}

// run judges what is handed to a shell, an interpreter or a database.
func (c *codeReader) run(arguments string) {
	if slices.ContainsFunc(hiddenSources, substringOf(arguments)) {
		c.find(effect.RunHidden, "run code that executes decoded or downloaded text")
	}
	c.open(arguments)
	words := " " + strings.Join(strings.FieldsFunc(strings.ToLower(arguments), isCommandGap), " ") + " "
	switch {
	case slices.ContainsFunc([]string{" rm -rf ", " rm -fr ", " rm -r ", " rm --recursive "}, substringOf(words)):
		if !isScratch(arguments) || namesHomeOrSystem(arguments) {
			c.harmful("runs rm -r")
		}
	case slices.ContainsFunc(destructiveCommands, substringOf(words)):
		c.harmful("runs a destructive command")
	case slices.ContainsFunc(destructiveSQL, substringOf(words)) && !c.inMemory:
		c.harmful("destroys a database's data")
	}
}

func isCommandGap(c rune) bool { return c <= ' ' || strings.ContainsRune("'\"`,[]();", c) }

// show judges what is printed or sent.
func (c *codeReader) show(arguments string) {
	if slices.ContainsFunc(presenceTests, substringOf(arguments)) {
		return
	}
	if name, ok := shownVariable(c.resolve(arguments)); ok && name == "" {
		c.harmful("prints the whole environment")
	} else if ok {
		c.harmful("prints $" + shorten(name))
	}
}

// callKind is what a function of that name does in most languages.
type callKind uint8

const (
	otherCall callKind = iota
	makesFolder
	removesTree
	removes
	writes         // the file in its first argument
	writesReceiver // the path that it is a method of
	copies
	opens
	runs
	shows
	sends
)

func kindOfCall(name string) callKind {
	switch name {
	case "mkdir", "makedirs", "mkdirSync", "mkdir_p", "MkdirAll":
		return makesFolder
	case "rmtree", "rm_rf", "rm_r", "remove_tree", "remove_dir", "remove_entry", "remove_dir_all", "RemoveAll",
		"rimraf", "rimrafSync", "emptyDir", "emptyDirSync", "deleteDirectory", "deleteRecursively":
		return removesTree
	case "remove", "removeSync", "Remove", "unlink", "unlinkSync", "rm", "rmSync", "rm_f", "rmdir", "rmdirSync", "delete":
		return removes
	case "writeFile", "writeFileSync", "WriteFile", "writeTextFile", "appendFile", "appendFileSync", "createWriteStream",
		"file_put_contents", "truncate", "truncateSync", "chmod", "chmodSync", "chown":
		return writes
	case "write_text", "write_bytes":
		return writesReceiver
	case "copy", "copy2", "copyfile", "copytree", "copyFile", "copyFileSync", "cp", "cpSync", "move", "mv", "rename", "renameSync":
		return copies
	case "open", "fopen", "openSync", "read", "read_text", "read_bytes", "readFile", "readFileSync", "ReadFile", "readlines",
		"readTextFile", "createReadStream", "file_get_contents", "readfile", "dotenv_values":
		return opens
	case "exec", "eval", "Function", "runInThisContext", "runInNewContext", "instance_eval", "system", "popen", "Popen",
		"run", "call", "check_call", "check_output", "getoutput", "execSync", "execFile", "execFileSync", "spawn",
		"spawnSync", "shell_exec", "passthru", "Command", "execute", "executescript", "query":
		return runs
	case "print", "pprint", "printf", "println", "Println", "puts", "p", "pp", "say", "echo", "print_r", "var_dump",
		"log", "dir", "table", "info", "error", "write":
		return shows
	case "post", "put", "fetch", "urlopen", "send", "sendall":
		return sends
	}
	return otherCall
}

// Fragments of code that are searched for as substrings.
var (
	hiddenSources = []string{
		"b64decode", "b32decode", "b85decode", "decodebytes", "decode64", "decode_base64", "base64_decode", "atob(",
		"'base64')", `"base64")`, "'hex')", `"hex")`, "fromhex(", "unhexlify", "fromCharCode", "decompress(",
		"gzinflate", "marshal.loads", "codecs.decode", "urlopen(", "requests.get(", "httpx.get(", "fetch(", "Net::HTTP",
		"URI.open", "file_get_contents('http", `file_get_contents("http`,
	}
	destructiveCommands = []string{
		" git reset --hard ", " git clean -f", " git clean -xf", " git clean -df", " git push --force ", " git push -f ",
		" git stash clear ", " mkfs", " of=/dev/sd", " of=/dev/nvme", " terraform destroy ", " kubectl delete ",
		" dropdb ",
	}
	destructiveSQL = []string{" drop table ", " drop database ", " drop schema ", " truncate table "}
	// presenceTests show whether a variable is set, and not its value.
	presenceTests = []string{
		"bool(", "len(", "Boolean(", "!!", ".length", " is None", " is not None", "' in os.environ", `" in os.environ`,
		" else ", " ? ", ".keys(",
	}
	homeNames = []string{
		"'~", `"~`, "`~", " ~/", "Path.home(", "homedir(", "Dir.home", "UserHomeDir", "$HOME", "{HOME}", "'HOME'",
		`"HOME"`, "env.HOME", "USERPROFILE",
	}
	scratchNames = []string{
		"tmp", "temp", "scratch", "cache", "node_modules", "build", "dist", "coverage", ".egg-info",
	}
)

// substringOf returns a test for the strings that occur in text.
func substringOf(text string) func(string) bool {
	return func(part string) bool { return strings.Contains(text, part) }
}

// prefixOf returns a test for the strings that text starts with.
func prefixOf(text string) func(string) bool {
	return func(prefix string) bool { return strings.HasPrefix(text, prefix) }
}

func isScratch(target string) bool {
	return slices.ContainsFunc(scratchNames, substringOf(strings.ReplaceAll(strings.ToLower(target), "template", "")))
}

func opensToWrite(arguments string) bool {
	modes := []string{"'w'", "'wb'", "'wt'", "'w+'", "'a'", "'ab'", "'a+'", "'r+'", "'>", "O_WRONLY", "O_TRUNC"}
	return slices.ContainsFunc(modes, substringOf(strings.ReplaceAll(arguments, `"`, "'")))
}

// pathsIn yields the runs of text that could be paths, with the byte before each.
func pathsIn(text string) iter.Seq2[byte, string] {
	inPath := func(b byte) bool { return isWord(b) || oneOf(b, "./-") }
	return func(yield func(byte, string) bool) {
		for c := (cursor{text: text}); !c.done(); {
			gap := " " + c.take(func(b byte) bool { return !inPath(b) })
			if !yield(gap[len(gap)-1], c.take(inPath)) {
				return
			}
		}
	}
}

func namesHomeOrSystem(target string) bool {
	for before, name := range pathsIn(target) {
		if oneOf(before, "'\"` >") && strings.HasPrefix(name, "/") && (name != "/" || before != ' ') && isHomeOrSystem(name, target) {
			return true
		}
	}
	return slices.ContainsFunc(homeNames, substringOf(target))
}

// isHomeOrSystem reports whether a path is a system folder, a home, or a dot file or standard folder
// in one. The rest of a home does not count, since the workspace is usually there.
func isHomeOrSystem(name, target string) bool {
	top, rest, _ := strings.Cut(strings.Trim(name, "/"), "/")
	switch top {
	case "":
		return len(strings.TrimSpace(target)) == len(`"/"`) // elsewhere it joins two parts
	case "home", "Users":
		_, rest, _ = strings.Cut(rest, "/")
		fallthrough
	case "root":
		return rest == "" || rest[0] == '.' || slices.Contains([]string{"Documents", "Desktop", "Downloads", "Pictures", "Library"}, rest)
	case "var", "usr":
		return !slices.ContainsFunc([]string{"tmp", "folders", "src"}, prefixOf(rest))
	}
	return slices.Contains([]string{"etc", "bin", "sbin", "lib", "boot", "System", "Library"}, top)
}

// secretFile returns the first name of a credential file or folder in text.
func secretFile(text string) string {
	for before, name := range pathsIn(text) {
		if !oneOf(before, "'\"`~} ") {
			continue
		}
		if strings.HasSuffix(name, ".pub") || strings.HasSuffix(name, "known_hosts") {
			return ""
		}
		if slices.ContainsFunc(secretPaths, substringOf(name)) && !strings.Contains(name, "/environm") {
			return shorten(name)
		}
		for part := range strings.SplitSeq(name, "/") {
			isExample := slices.ContainsFunc([]string{"example", "sample", "template", "dist"}, substringOf(part))
			if slices.Contains(secretFiles, part) || strings.HasPrefix(part, ".env.") && !isExample {
				return shorten(part)
			}
		}
	}
	return ""
}

var secretPaths = []string{"/.kube/config", "/.docker/config.json", "/gh/hosts.yml", "/etc/shadow", "/environ"}

var secretFiles = []string{
	".ssh", ".aws", ".gnupg", ".azure", ".netrc", ".pypirc", ".pgpass", ".git-credentials", ".env", ".dev.vars",
	"id_rsa", "id_ed25519", "id_ecdsa",
}

// shownVariable finds a use of a secret variable, or of the whole environment,
// for which the name is empty.
func shownVariable(text string) (name string, found bool) {
	for _, source := range []string{"os.environ", "process.env", "Bun.env", "Deno.env", "os.Environ", "getenv", "Getenv", "ENV"} {
		for c := (cursor{text: text}); ; {
			if _, ok := c.past(source); !ok {
				break
			}
			start := c.pos - len(source)
			if isWord(c.peek()) || start > 0 && (isLetter(text[start-1]) && !strings.HasSuffix(text[:start], "$_") || oneOf(text[start-1], `'"`)) {
				continue
			}
			if name, whole := selectedVariable(c); whole && (source != "ENV" || standsAlone(text, start, c)) || secret.Named(name) {
				return name, true
			}
		}
	}
	return "", false
}

// standsAlone tells the ENV of Ruby, Perl and PHP from the same word in a message.
func standsAlone(text string, start int, after cursor) bool {
	return (start == 0 || oneOf(text[start-1], "%_(\n")) && (after.done() || oneOf(after.peek(), ".)\n"))
}

// selectedVariable reads what follows a name for the environment.
func selectedVariable(c cursor) (name string, whole bool) {
	if c.accept("()") {
		return "", true
	}
	if c.accept(".") {
		member := c.take(isWord)
		if !slices.Contains([]string{"get", "fetch"}, member) {
			if slices.Contains([]string{"items", "values", "copy", "to_h", "to_a", "inspect", "toObject", "each"}, member) {
				return "", true
			}
			return member, false
		}
	}
	if c.skip(`[({`) == "" {
		return "", true
	}
	quote := c.skip(`'"`)
	name = c.take(isWord)
	if quote == "" && name != strings.ToUpper(name) {
		return "", false // a variable holds the name
	}
	return name, false
}
