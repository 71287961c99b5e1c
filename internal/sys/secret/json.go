package secret

import (
	"github.com/tidwall/gjson"
)

// RedactJSON returns valid JSON with clean applied to each string in it, such as
// [Redact]. A value whose key names a secret is replaced whole.
func RedactJSON(encoded []byte, clean func(string) string) []byte {
	return appendClean(nil, "", gjson.ParseBytes(encoded), clean)
}

func appendClean(out []byte, key string, value gjson.Result, clean func(string) string) []byte {
	switch {
	case value.Type == gjson.String && signOf(key) == sureSign:
		return gjson.AppendJSONString(out, Redacted)
	case value.Type == gjson.String:
		return gjson.AppendJSONString(out, clean(value.Str))
	case value.Type != gjson.JSON:
		return append(out, value.Raw...)
	}
	brackets, separator := "[]", ""
	if value.IsObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for name, member := range value.ForEach {
		out, separator = append(out, separator...), ","
		if value.IsObject() {
			out, key = append(gjson.AppendJSONString(out, name.Str), ':'), name.Str
		}
		out = appendClean(out, key, member, clean)
	}
	return append(out, brackets[1])
}
