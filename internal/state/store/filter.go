package store

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stile/stile/internal/effect"
)

// Filter picks entries. A zero field picks all.
type Filter struct {
	Actor, Action, Permission, Result string
	Agent, Host, Session, Tool        string
	Risk                              effect.Risk
	Rule                              effect.Rule
	DecidedBy                         effect.Decider
	Project                           string    // a folder that the call started in or under
	Text                              string    // words that are each a piece of the subject, rule or reason, in any case
	Since, Until                      time.Time // Since is inclusive
	AfterID                           int64
	// Before starts a page after the entry with this id. Unlike Offset, it holds its place while entries arrive.
	Before        int64
	Limit, Offset int
	// SkipTotal saves counting the matches, which for a text or a project may read every entry.
	SkipTotal bool
}

// A plan is a filter, and the way to its entries.
type plan struct {
	Filter
	byKind bool // through the index of kinds, and not that of times
	// among is a JSON list of a few ids that include every match, or nil.
	among []byte
}

// byKindAndTime reports whether the tallies know all that the filter looks at.
func (f *Filter) byKindAndTime() bool {
	return f.Agent == "" && f.Session == "" && f.Project == "" && f.Text == "" && f.AfterID == 0
}

// arguments are the values of a statement that is being put together.
type arguments []any

// add returns the placeholder for a value.
func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// kinds returns a query for the ids of the kinds that match, and whether that may leave any out.
func (f *Filter) kinds(args *arguments) (query string, narrows bool) {
	resource := ""
	if f.Tool != "" {
		resource = ToolResource + f.Tool
	}
	query = `SELECT id FROM kinds WHERE TRUE`
	for _, column := range [...]struct{ name, value string }{
		{"actor", f.Actor}, {"action", f.Action}, {"host", f.Host}, {"resource", resource}, {"risk", string(f.Risk)},
		{"permission", f.Permission}, {"result", f.Result}, {"rule", string(f.Rule)}, {"decided_by", string(f.DecidedBy)},
	} {
		if column.value != "" {
			query, narrows = query+` AND `+column.name+` = `+args.add(column.value), true
		}
	}
	return query, narrows
}

// condition returns what a matching row of entries satisfies. Adding 0 to a
// column keeps a database off its index, where another is known to be better.
func (f *plan) condition(args *arguments) string {
	condition := `TRUE`
	if kinds, narrows := f.kinds(args); narrows && f.byKind {
		condition = `kind IN (` + kinds + `)`
	} else if narrows {
		condition = `kind + 0 IN (` + kinds + `)`
	}
	if f.Session != "" {
		condition += ` AND session = ` + args.add(f.Session)
	}
	if f.Agent != "" {
		condition += ` AND agent = ` + args.add(f.Agent)
	}
	if f.Project != "" {
		folder := strings.TrimSuffix(f.Project, "/") + "/"
		condition += ` AND substr(dir || '/', 1, ` + args.add(utf8.RuneCountInString(folder)) + `) = ` + args.add(folder)
	}
	if f.among != nil {
		condition += ` AND entries.id IN (SELECT value FROM json_each(` + args.add(string(f.among)) + `))`
	}
	if f.Before != 0 {
		id := args.add(f.Before)
		at := `(SELECT created_at FROM entries WHERE id = ` + id + `)`
		condition += ` AND ` + f.timeColumn() + ` <= ` + at + ` AND (created_at + 0 < ` + at + ` OR entries.id + 0 < ` + id + `)`
	}
	if f.AfterID != 0 {
		condition += ` AND entries.id > ` + args.add(f.AfterID)
	}
	if !f.Since.IsZero() {
		condition += ` AND ` + f.timeColumn() + ` >= ` + args.add(f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		condition += ` AND ` + f.timeColumn() + ` < ` + args.add(f.Until.UnixMilli())
	}
	for word := range strings.FieldsSeq(searchable(f.Text)) {
		literal := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(word)
		condition += ` AND search LIKE ` + args.add("%"+literal+"%") + ` ESCAPE '\'`
	}
	return condition
}

// timeColumn avoids the index of times for a filter that names few entries.
func (f *plan) timeColumn() string {
	if f.Session != "" || f.AfterID != 0 || f.among != nil {
		return `created_at + 0`
	}
	return `created_at`
}

// searchable folds case here, since SQLite does so only for ASCII.
func searchable(text string) string { return strings.ToLower(text) }
