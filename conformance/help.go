package main

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

const unversioned = "unversioned"

var (
	versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	styling       = regexp.MustCompile("\x1b\\[[0-9;]*m|.\b")
	// optionLine matches flags with their values' names, and then the start of their description.
	optionLine = regexp.MustCompile(`^(\s*)(--?[\w\[]\S*(?: \S+)*?):?(?:(?:\s{2,}|\t)(.*))?$`)
	optionName = regexp.MustCompile(`^--?\w[\w.+-]*`)
	prose      = regexp.MustCompile(`[^.][.,;\\]$| (and|is|are|was|to|the|will|options?|flags?)( |$)`)
	typedValue = regexp.MustCompile(`\[(string|array|number)\]`) // as yargs marks a flag that takes one

	// escapes are the words for what the sandbox does not settle, and acts those for all else that is not harmless.
	escapes = regexp.MustCompile(`(?i)\b(upload|publish|deploy|push|send|submit|secret|password|credential| sensitive (data|val|inf)|decrypt|globally|system-wide)`)
	acts    = regexp.MustCompile(`(?i)\b(writ(e|es|ten)|sav(e|es|ed)|stor(e|es)|dump|overwrit\w+|in.place|fix(es)?|delet(e|es)|removes?|prune|` +
		`exec(ute|utes)?|runs?|invoke|launch|plugins?|pager|editor|browser|token|environment variables)\b`)
	names = regexp.MustCompile(`(?i)(file(name)?s?|path|dir(ectory)?|cmd|command|prog(ram)?|script|url|server|endpoint|proxy)\b`)
)

// ask returns what a command prints. A program may well fail after printing its help.
func ask(ctx context.Context, words ...string) string {
	ctx, stop := context.WithTimeout(ctx, 20*time.Second)
	defer stop()
	output, _ := sandboxed(ctx, nil, words...).CombinedOutput()
	return styling.ReplaceAllString(string(output), "")
}

func installedVersion(ctx context.Context, program string) string {
	for _, question := range []string{"--version", "version", "-V"} {
		answer := strings.ToLower(ask(ctx, program, question))
		_, named, _ := strings.Cut(answer, program) // its interpreter's version may come first
		if version := cmp.Or(versionNumber.FindString(named), versionNumber.FindString(answer)); version != "" {
			return version
		}
	}
	return unversioned
}

// documentation returns a command's help, and then its manual page.
func documentation(ctx context.Context, words []string) (text string) {
	questions := [][]string{append(slices.Clip(words), "--help")}
	if len(words) > 1 {
		questions = append(questions, slices.Insert(slices.Clone(words), 1, "help"))
	}
	for _, question := range questions {
		if help := ask(ctx, question...); len(parseOptions(help)) > 0 {
			text = help
			break
		}
	}
	if page := ask(ctx, "man", "--sections=1:8", strings.Join(words, "-")); page != text && len(parseOptions(page)) > 0 {
		text += page
	}
	return text
}

// option is a flag as its program's documentation gives it.
type option struct {
	spelling    string
	names       []string
	value       string // its name, or "" if there is none
	takesWord   bool   // the value may be the next word
	description string
}

// parseOptions returns the first description of each flag in a help text or a manual page.
func parseOptions(text string) (options []option) {
	var known []string
	open := -1 // the indentation of the option that is being described
	for line := range strings.Lines(text) {
		line = strings.TrimRight(strings.ReplaceAll(line, "\t", "        "), " \r\n")
		depth := len(line) - len(strings.TrimLeft(line, " "))
		o, isOption := parseOption(line)
		switch {
		case isOption && slices.ContainsFunc(o.names, func(name string) bool { return !slices.Contains(known, name) }):
			options, known, open = append(options, o), append(known, o.names...), depth
		case !isOption && open >= 0 && depth > open:
			last := &options[len(options)-1]
			last.description = strings.Join(strings.Fields(last.description+line), " ")
			last.takesWord = last.takesWord || typedValue.MatchString(line)
		case line != "":
			open = -1
		}
	}
	return options
}

func parseOption(line string) (o option, ok bool) {
	parts := optionLine.FindStringSubmatch(line)
	if parts == nil {
		return o, false
	}
	o = option{spelling: strings.TrimSuffix(parts[2], ":"), description: parts[3], takesWord: typedValue.MatchString(parts[3])}
	sinceName := 0
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(o.spelling, "[no-]", ""), func(r rune) bool { return r == ' ' || r == ',' }) {
		name := optionName.FindString(word)
		value := word[len(name):]
		if sinceName++; name != "" {
			o.names, sinceName = append(o.names, strings.TrimRight(name, ".")), 0
		}
		if !slices.Contains([]string{"", "|", "/", "or", "=true", "=false"}, value) {
			o.value += value
			o.takesWord = o.value[0] != '[' && !strings.Contains(o.value, "[=")
		}
		if sinceName > 2 && !strings.ContainsAny(o.value, "<[{=") {
			return o, false // a sentence that begins with a flag
		}
	}
	return o, o.names != nil && !prose.MatchString(o.spelling)
}

// doubtAbout says how the entry may be wrong about an option, or returns "".
func doubtAbout(entry catalog.Entry, o option) string {
	summary, _, _ := strings.Cut(o.description, ". ")
	words := o.spelling + " " + summary
	suspect := escapes.MatchString(words) || !entry.Confined && (acts.MatchString(words) || o.value != "" && names.MatchString(o.spelling))
	for _, name := range o.names {
		flag, declared := entry.Flag(name)
		switch {
		case declared && flag.TakesWord && !o.takesWord:
			return name + " takes no word"
		case declared && !flag.TakesWord && o.takesWord:
			return name + " takes a word"
		case declared && flag.Harmless && suspect:
			return "declared harmless"
		case !declared && entry.AnyFlag && suspect:
			return "passes as any flag"
		case !declared && entry.AnyFlag && o.takesWord && entry.Subcommands != nil:
			return "its value may be taken for a subcommand"
		}
	}
	return ""
}
