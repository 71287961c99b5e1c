package guard

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/effect"
)

// maxNesting bounds the JSON of a tool's input, whose redaction reads it once for each level.
const maxNesting = 100

// validate says why a call cannot be judged at all.
func (g Guard) validate(call effect.Call) error {
	if !g.System.IsAbs(call.Dir) {
		return fmt.Errorf("its directory %q is not an absolute path", call.Dir)
	}
	if strings.ContainsRune(call.Dir, utf8.RuneError) {
		// An agent respells a name that is not UTF-8, and every file would seem absent there.
		if _, err := os.Stat(call.Dir); err != nil {
			return fmt.Errorf("its directory %q has a name that is not UTF-8; rename it", call.Dir)
		}
	}
	if nesting(call.Input) > maxNesting {
		return errors.New("its input is nested deeper than the limit of 100 levels")
	}
	return nil
}

func nesting(encoded []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(encoded); i++ {
		switch c := encoded[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}
