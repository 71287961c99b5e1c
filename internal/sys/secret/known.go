package secret

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxKeysFile is the size past which a file is data, whose random words are ids and not keys.
const maxKeysFile = 64 << 10

// commonWords make up the passwords of local services, and those that wait to be filled in.
const commonWords = " access admin api auth change changeme client database db default dev development dummy example fake guest here in insecure " +
	"jwt key keyboard cat local localhost me minio minioadmin mongo mongodb my mysecretpassword mypassword mysql not only pass passwd password " +
	"please postgres postgresql production rabbitmq redis replace root sample secret super supersecret test testing this todo token user your "

// Known returns what to mask wherever it appears: the secrets in some secret files, and in an
// environment. It leaves out values that ordinary text has too, since source code would be spoilt.
// A variable or file that is granted is likely to be printed, so its plain words count as well.
func Known(files, environ []string, granted func(name string) bool) (values []string) {
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= minMasked && InEnvironment(name, value) {
			values = append(values, telling(name, value, granted(name))...)
		}
	}
	for _, file := range files {
		text, err := textfile.Read(paths.Native(file))
		if err != nil {
			continue // it is gone, or no tool can print it either
		}
		values = append(values, KnownIn(file, string(text), granted)...)
	}
	return values
}

// KnownIn is [Known] for one text that a file has, or once had.
func KnownIn(file, text string, granted func(name string) bool) []string {
	values := valuesIn(file, text, func(name string) bool { return granted(name) || granted(file) })
	if len(values) == 0 {
		return nil
	}
	example, _ := textfile.Read(paths.Native(path.Dir(file) + "/.env.example")) // most folders have none
	return slices.DeleteFunc(values, func(value string) bool { return strings.Contains(string(example), value) })
}

// NotGranted is for [Known] and [Rewrite], where nothing is.
func NotGranted(string) bool { return false }

// valuesIn returns a file's secret settings, the words that look like keys, or its one word.
func valuesIn(file, text string, granted func(name string) bool) (values []string) {
	if strings.HasPrefix(text, "{") {
		values = namedInJSON(nil, "", gjson.Parse(text))
	}
	if len(text) > maxKeysFile || path.Ext(file) == ".tfstate" {
		return values
	}
	// Confined code has a local service's password, which is no reason to print it.
	public, variables := rewrite(text, line().FindAllStringSubmatch(text, -1), nil, isIdentifier)
	for _, v := range variables {
		if !isIdentifier(v.Name) {
			values = append(values, telling(v.Name, v.Real, granted(v.Name))...)
		}
	}
	for field := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n\"',=:@&?<>\\", c) }) {
		if holdsKey(field) && !strings.Contains(public, field) {
			values = append(values, field)
		}
	}
	if whole := strings.TrimSpace(text); !strings.ContainsAny(whole, "= \n") {
		values = append(values, telling("", whole, granted(file))...)
	}
	return values
}

func namedInJSON(values []string, name string, value gjson.Result) []string {
	switch {
	case value.Type == gjson.String && namedSecret(name):
		return append(values, telling("", value.Str, false)...)
	case value.Type == gjson.JSON:
		for key, member := range value.ForEach {
			values = namedInJSON(values, key.Str, member)
		}
	}
	return values
}

// isIdentifier reports whether a setting only names something, however random it looks.
func isIdentifier(name string) bool {
	return !namedSecret(name) && slices.Contains([]string{"ID", "SHA", "ADDRESS", "BUCKET", "HOST"}, lastWord(name))
}

func holdsKey(text string) bool {
	return len(text) >= 12 && slices.ContainsFunc(longWord().FindAllString(text, -1), looksRandom)
}

// telling returns the spellings of a secret that nothing else would have. One that could be a word counts only after its name.
func telling(name, value string, granted bool) []string {
	if passwords := findURLPasswords(nil, value, func(_, _ string) bool { return false }); len(passwords) > 0 {
		name, value = "", value[passwords[0].start:passwords[0].end] // in a URL it is found by its place
	}
	words := strings.FieldsFunc(strings.ToLower(value), func(c rune) bool { return strings.ContainsRune("-_. <>", c) })
	common := !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(commonWords, " "+word+" ") })
	isPath := strings.HasPrefix(strings.TrimLeft(value, ".~"), "/") && !holdsKey(value)
	isWord := len(value) < 12 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == "" || len(value) < 10 && strings.Trim(value, "0123456789.") == ""
	isWord = isWord && !granted || len(value) < minMasked
	switch {
	case common, isPath, strings.HasPrefix(value, "${"), isWord && name == "":
		return nil
	case isWord:
		return []string{name + "=" + value}
	}
	encoded, quoted := url.QueryEscape(value), string(gjson.AppendJSONString(nil, value))
	return []string{value, quoted[1 : len(quoted)-1], encoded, strings.ReplaceAll(encoded, "+", "%20")}
}

// StandsIn reports whether text has the variable's stand-in. A short one counts only beside its name.
func (v Variable) StandsIn(text string) bool {
	return strings.Contains(text, v.StandIn) && (len(v.StandIn) >= 8 || strings.Contains(text, v.Name))
}

// Lines returns the lines of an environment file that hold a secret. A value may run over several.
func Lines(text string) (lines []string) {
	for _, parts := range line().FindAllStringSubmatch(text, -1) {
		_, value := unquote(parts)
		rest := strings.TrimSpace(parts[0][len(parts[1])+len(parts[3])+len(parts[4]):])
		aside := holdsKey(parts[2]) || rest != "" && (rest[0] != '#' || holdsKey(rest) || strings.Contains(rest, "=") && Within(rest))
		if aside || InSettings(parts[2], value) || len(realURLPasswords(parts[0])) > 0 {
			lines = append(lines, parts[0])
		}
	}
	return lines
}
