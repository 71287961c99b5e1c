package lang

import (
	"iter"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
			if name, whole := selectedVariable(c); whole && (source != "ENV" || standsAlone(text, start, c)) || effect.SecretName(name) {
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
