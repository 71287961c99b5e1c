package config

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

func (r *reader) readJudges(table *node) {
	for _, n := range r.fields(table, "mode", "blocks_before_asking", "context_budget", "debug", "llm", "quick") {
		switch key := "judge." + n.key; n.key {
		case "mode":
			mode, ok := r.choice(n, JudgeChoices(key)...)
			r.set(key, ok, func(s *Settings) { s.Judges.Mode = JudgeMode(mode) })
		case "blocks_before_asking":
			blocks, ok := r.count(n, 0)
			r.set(key, ok, func(s *Settings) { s.Judges.BlocksBeforeAsking = blocks })
		case "context_budget":
			budget, ok := r.count(n, 1)
			r.set(key, ok, func(s *Settings) { s.Judges.ContextBudget = budget })
		case "debug":
			debug, ok := r.flag(n)
			r.set(key, ok, func(s *Settings) { s.Judges.Debug = debug })
		case "llm":
			r.readJudge(n, func(s *Settings) *Judge { return &s.Judges.LLM }, "instructions", "reasoning_effort")
		case "quick":
			r.readJudge(n, func(s *Settings) *Judge { return &s.Judges.Quick }, "allow_threshold", "deny_threshold")
		}
	}
}

func (r *reader) readJudge(table *node, of func(*Settings) *Judge, ownKeys ...string) {
	keys := []string{"model", "api", "base_url", "proxy", "api_key_env", "api_key_command", "timeout", "verdicts", "on_error", "guidance"}
	for _, n := range r.fields(table, append(keys, ownKeys...)...) {
		apply, ok := r.judgeSetting(table, n)
		r.set("judge."+table.key+"."+n.key, ok, func(s *Settings) { apply(of(s)) })
	}
}

func (r *reader) judgeSetting(table, n *node) (apply func(*Judge), ok bool) {
	switch n.key {
	case "base_url":
		address, ok := r.server(n)
		return func(j *Judge) { j.moveTo(address, table) }, ok
	case "proxy":
		address, ok := r.server(n)
		return func(j *Judge) { j.Proxy = address }, ok
	case "api_key_env":
		name, ok := r.variable(n)
		return func(j *Judge) { j.KeyEnv = name }, ok
	case "timeout":
		timeout, ok := r.duration(n)
		return func(j *Judge) { j.Timeout = timeout }, ok && r.require(n, timeout <= maxTimeout, "at most 4m")
	case "guidance":
		guidance, ok := r.flag(n)
		return func(j *Judge) { j.Guidance = guidance }, ok
	case "allow_threshold":
		least, ok := r.thresholds(n)
		return func(j *Judge) { j.Allow = least }, ok
	case "deny_threshold":
		least, ok := r.probability(n)
		return func(j *Judge) { j.DenyThreshold = least }, ok
	}
	var text string
	if choices := JudgeChoices(table.key + "." + n.key); choices != nil {
		text, ok = r.choice(n, choices...)
	} else {
		text, ok = r.text(n)
	}
	return func(j *Judge) { j.setText(n.key, strings.TrimSpace(text)) }, ok
}

func (j *Judge) setText(key, text string) {
	switch key {
	case "api":
		j.API = API(text)
	case "model":
		j.Model = text
	case "api_key_command":
		j.KeyCommand = text
	case "verdicts":
		j.Verdicts = Verdicts(text)
	case "on_error":
		j.DenyOnError = text == "deny"
	case "instructions":
		j.Instructions = text
	case "reasoning_effort":
		j.ReasoningEffort = text
	}
}

// moveTo keeps the key that one file names from going to another file's server.
func (j *Judge) moveTo(address string, table *node) {
	if address != j.BaseURL && table.find("api_key_env") == nil {
		j.KeyEnv = ""
	}
	if address != j.BaseURL && table.find("api_key_command") == nil {
		j.KeyCommand = ""
	}
	j.BaseURL = address
}

// require skips a value without repeating it, since it may be a key in the wrong place.
func (r *reader) require(n *node, holds bool, what string) bool {
	if !holds {
		r.skip(n, n.key+" must be "+what)
	}
	return holds
}

func (r *reader) server(n *node) (string, bool) {
	text, ok := r.address(n)
	address, err := url.Parse(text)
	plain := text == "" || err == nil && address.Hostname() != "" && address.User == nil && !strings.ContainsAny(text, "?#")
	return strings.TrimRight(text, "/"), ok && r.require(n, plain, "a plain address, with no password or query")
}

func (r *reader) variable(n *node) (string, bool) {
	name, ok := r.text(n)
	isName := strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
	return name, ok && r.require(n, isName, "the name of a variable, in capitals, and not the key itself")
}

func (r *reader) count(n *node, least int) (int, bool) {
	count, err := strconv.ParseInt(n.text, 0, 32)
	return int(count), r.require(n, n.kind == unstable.Integer && err == nil && int(count) >= least, fmt.Sprint("a whole number, at least ", least))
}

func (r *reader) probability(n *node) (float64, bool) {
	p, err := strconv.ParseFloat(n.text, 64)
	return p, r.require(n, n.kind != unstable.String && err == nil && math.Abs(p-0.5) <= 0.5, "a number from 0 to 1")
}

// thresholds reads one number for all three questions, or one for each.
func (r *reader) thresholds(n *node) (Thresholds, bool) {
	var each []float64
	for _, item := range n.list() {
		p, ok := r.probability(item)
		if !ok {
			return Thresholds{}, false
		}
		each = append(each, p)
	}
	if !r.require(n, len(each) == 1 || len(each) == 3, "one number, or three: reversible, contained, no hazard") {
		return Thresholds{}, false
	}
	return Thresholds{each[0], each[len(each)/2], each[len(each)-1]}, true
}
