package effect

import "strings"

// The comments by which an agent asks for more than the sandbox gives.
const (
	Unconfined  = "# unconfined"
	grantPrefix = "# grant:"
)

// AsksForUnconfined reports whether a line of the command ends in [Unconfined].
func AsksForUnconfined(command string) bool {
	for line := range strings.Lines(command) {
		if strings.HasSuffix(strings.TrimSpace(line), Unconfined) {
			return true
		}
	}
	return false
}

// GrantComment returns the line that asks for the grants.
func GrantComment(grants []Grant) string {
	texts := make([]string, len(grants))
	for i, g := range grants {
		texts[i] = g.String()
	}
	return grantPrefix + " " + strings.Join(texts, ", ")
}

// RequestedGrants reads the [GrantComment] that begins or ends a command, on one line or on several.
func RequestedGrants(command string) (grants []Grant, err error) {
	lines := strings.Split(strings.TrimSpace(command), "\n")
	body := len(lines) - 1
	for body > 0 && strings.HasPrefix(strings.TrimSpace(lines[body]), "#") {
		body--
	}
	for i, line := range lines {
		before, list, found := strings.Cut(line, grantPrefix)
		if !found || i < body && (i > 0 || before != "") {
			continue
		}
		for text := range strings.SplitSeq(list, ",") {
			g, err := ParseGrant(text)
			if err != nil {
				return nil, err
			}
			grants = append(grants, g)
		}
	}
	return grants, nil
}
