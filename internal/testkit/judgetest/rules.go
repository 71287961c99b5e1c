package judgetest

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// openAIRules are the strictest of what OpenAI, OpenRouter, Ollama, llama.cpp and vLLM ask.
func openAIRules(r Request) map[string]bool {
	tool, choice := r.JSON.Get("tools.0"), r.JSON.Get("tool_choice").Str
	return map[string]bool{
		"only fields that every model takes are set": only(r.JSON, "model messages tools tool_choice reasoning_effort"),
		"the key is a bearer token":                  bearer(r),
		"the rubric comes before the question":       r.JSON.Get("messages.#.role").Raw == `["system","user"]`,
		"each message has text":                      r.JSON.Get("messages.0.content").Str != "" && r.Prompt() != "",
		"tool_choice is required or auto":            choice == "required" || choice == "auto",
		"a tool is a function":                       tool.Get("type").Str == "function" && only(tool.Get("function"), "name description parameters"),
		"a tool has a name and a schema":             isTool(tool.Get("function.name"), tool.Get("function.parameters")),
	}
}

func responsesRules(r Request) map[string]bool {
	tool := r.JSON.Get("tools.0")
	return map[string]bool{
		"only documented fields are set": only(r.JSON, "model instructions input tools tool_choice reasoning store"),
		"the key is a bearer token":      bearer(r),
		"the call is not kept":           r.JSON.Get("store").Raw == "false",
		"there are rubric and question":  r.JSON.Get("instructions").Str != "" && r.Prompt() != "",
		"a tool is a flat function":      tool.Get("type").Str == "function" && only(tool, "type name description parameters strict"),
		"a tool has a name and a schema": isTool(tool.Get("name"), tool.Get("parameters")),
	}
}

func anthropicRules(r Request) map[string]bool {
	tool, choice := r.JSON.Get("tools.0"), r.JSON.Get("tool_choice")
	return map[string]bool{
		"only documented fields are set": only(r.JSON, "model max_tokens system messages tools tool_choice") && only(tool, "name description input_schema"),
		"the version is named":           r.Header.Get("Anthropic-Version") == "2023-06-01",
		"the key is in x-api-key":        r.Header.Get("Authorization") == "",
		"model and max_tokens are set":   r.JSON.Get("model").Str != "" && r.JSON.Get("max_tokens").Int() > 0,
		"the rubric is not a message":    r.JSON.Get("system").Str != "" && r.JSON.Get("messages.#.role").Raw == `["user"]`,
		"a tool has a name and a schema": isTool(tool.Get("name"), tool.Get("input_schema")),
		"tool_choice is auto or names the tool": choice.Raw == `{"type":"auto"}` ||
			choice.Get("type").Str == "tool" && choice.Get("name").Str == tool.Get("name").Str,
	}
}

func systemOneRules(r Request) map[string]bool {
	rules := map[string]bool{
		"only documented fields are set": only(r.JSON, "model state questions"),
		"the key is a bearer token":      bearer(r),
		"there is a state":               r.JSON.Get("state").IsObject(),
		"there are questions":            len(r.JSON.Get("questions").Map()) > 0,
	}
	for id, question := range r.JSON.Get("questions").Map() {
		kind, criteria := question.Get("type").Str, question.Get("criteria")
		options := len(criteria.Map())
		rules[id+" has instructions"] = question.Get("instructions").Str != "" && only(question, "type instructions criteria")
		rules[id+" is a noul, or a choice of 2 to 52"] = kind == "noul" && only(criteria, "true false") || kind == "choice" && 2 <= options && options <= 52
	}
	return rules
}

func only(object gjson.Result, keys string) bool {
	for key := range object.Map() {
		if !slices.Contains(strings.Fields(keys), key) {
			return false
		}
	}
	return true
}

func bearer(r Request) bool {
	credential := r.Header.Get("Authorization")
	return r.Header.Get("X-Api-Key") == "" && (credential == "" || strings.HasPrefix(credential, "Bearer "))
}

func isTool(name, schema gjson.Result) bool {
	plain := strings.Trim(name.Str, "abcdefghijklmnopqrstuvwxyz_") == ""
	return plain && name.Str != "" && len(name.Str) <= 64 && schema.Get("type").Str == "object" && schema.Get("properties").IsObject()
}
