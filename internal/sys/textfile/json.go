package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// ReadJSON fills value from a file that [ReplaceJSON] wrote. If it holds anything else, the error is [ErrDamaged].
func ReadJSON[T any](path string, value *T) error {
	text, err := Read(path)
	if err == nil && json.Unmarshal(text, value) != nil {
		return ErrDamaged
	}
	return err
}

// ReplaceJSON is [Replace] for a value.
func ReplaceJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Replace(path, text)
}

// ReadSettings reads another program's settings, in TOML or in JSON with comments. An empty file has none.
func ReadSettings(path string) (gjson.Result, error) {
	text, err := Read(path)
	switch {
	case err != nil || len(bytes.TrimSpace(text)) == 0:
		return gjson.Result{}, err
	case strings.HasSuffix(path, ".toml"):
		var table map[string]any
		if err = toml.Unmarshal(text, &table); err == nil {
			text, err = json.Marshal(table)
		}
	default:
		text, err = hujson.Standardize(append(text, '\n')) // which ends a comment on the last line
	}
	if err != nil {
		return gjson.Result{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return gjson.ParseBytes(text), nil
}
