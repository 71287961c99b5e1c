package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// SQL reads the input of psql, mysql or sqlite3, with the clients' own commands.
// The text is read as each of them would, and every finding counts.
func SQL(text string) Reading {
	var r sqlReader
	if hasHole(text) {
		r.unknown("run SQL that is put together at run time")
	}
	for _, d := range dialects {
		l := sqlLexer{cursor: cursor{text: strings.TrimPrefix(text, byteOrderMark)}, dialect: d, reader: &r}
		l.run()
	}
	return r.Reading
}

type sqlReader struct{ Reading }

func (r *sqlReader) unknown(detail string) { r.find(effect.UnknownClient, detail) }

func (r *sqlReader) unknownStatement(name string) {
	r.unknown("run " + shorten(name) + ", which stile does not know to be read-only")
}

func (r *sqlReader) statement(ts tokens) {
	if readsPasswords(ts) {
		r.find(effect.SecretPrint, "read the passwords that a database server keeps")
	}
	if names(ts, fileTables...) {
		r.unknown("have a database open a file or run a program")
	}
	switch first := ts[0]; {
	case first.is("select", "with", "values", "table", "(", "insert", "update", "delete", "merge", "replace"):
		r.changes(ts)
		r.calls(ts)
	case first.is("explain", "describe", "desc"):
		if slices.ContainsFunc(ts, func(t token) bool { return slices.Contains([]string{"analyze", "analyse"}, t.text) || t.text == "&" }) {
			r.changes(ts)
		}
		r.calls(ts)
	case first.is("show"):
		r.calls(ts)
	case first.is("drop", "truncate"):
		r.find(effect.DataDestroy, "run "+heading(ts))
	case first.is("alter") && contains(ts, "drop", "truncate"):
		r.find(effect.DataDestroy, "drop part of a database with "+heading(ts))
	case first.is("create", "alter", "rename"):
		r.find(effect.DataMigrate, "change a database's schema with "+heading(ts))
	case first.is("copy"):
		r.copy(ts)
	case first.is("grant", "revoke", "comment", "analyze", "reindex", "refresh", "cluster", "optimize", "lock", "kill", "flush", "notify"),
		first.is("vacuum") && !contains(ts, "into"):
		r.find(effect.RemoteChange, "change a database with "+heading(ts))
	case !sessionOnly(ts):
		r.unknownStatement(heading(ts))
	}
}

func readsPasswords(ts tokens) bool {
	if ts[0].is("show") {
		return ts.at(1).is("create") && ts.at(2).is("user", "server") || names(ts, "primary_conninfo")
	}
	if !ts[0].is("select", "with", "table", "copy", "values", "(") {
		return false
	}
	mysqlUsers := names(ts, "mysql") && names(ts, "user", "global_priv", "servers") && names(ts, "*", "table", "password", "priv")
	return mysqlUsers || names(ts, passwordNames...)
}

// names reports whether a statement has one of the names, bare or in quotes.
func names(ts tokens, texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return slices.Contains(texts, strings.ToLower(t.text)) })
}

// heading returns a statement's first words, for a reason.
func heading(ts tokens) string {
	text := ts[0].text
	if ts.at(1).is("table", "database", "schema", "index", "view", "user", "role", "function", "trigger") {
		text += " " + ts[1].text
	}
	return shorten(strings.ToUpper(text))
}

func contains(ts tokens, texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(texts...) })
}

// changes finds verbs at any depth, since a WITH or an EXPLAIN can hold them.
func (r *sqlReader) changes(ts tokens) {
	filtered := filteredVerbs(ts)
	for i, t := range ts {
		before, after := ts.at(i-1), ts.at(i+1)
		switch {
		case t.kind != word || before.is("."):
		case t.is("update") && before.is("for", "key", "do"):
		case t.is("update", "delete") && !filtered[i] && !before.is("then"):
			r.find(effect.DataDestroy, t.text+" every row of a table")
		case t.is("update", "delete", "into"), t.is("insert", "replace", "merge") && (i == 0 || after.is("into")):
			r.find(effect.RemoteChange, "change rows in a database")
		case t.is("drop", "alter", "create", "grant", "execute"), t.is("truncate") && !after.is("("):
			r.unknownStatement(strings.ToUpper(t.text))
		case t.is("outfile", "dumpfile"):
			r.unknown("have a database write a file")
		}
	}
}

// filteredVerbs marks each UPDATE and DELETE that has a WHERE of its own, and
// one that names a column.
func filteredVerbs(ts tokens) []bool {
	type level struct {
		verb  int
		where bool
	}
	filtered := make([]bool, len(ts))
	levels := []level{{verb: -1}}
	for i, t := range ts {
		top := &levels[len(levels)-1]
		switch {
		case t.is("(") && top.where:
			levels = append(levels, *top)
		case t.is("("):
			levels = append(levels, level{verb: -1})
		case t.is(")") && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case t.is("update", "delete"):
			*top = level{verb: i}
		case t.is("where"):
			top.where = top.verb >= 0
		case t.is("returning", "order"):
			top.where = false
		case top.where && (t.kind == word && !t.is("true", "false", "not", "null", "is", "and", "or") ||
			t.kind == quoted && ts.at(i+1).kind != noToken && ts.at(i+2) != t):
			filtered[top.verb] = true
		}
	}
	return filtered
}

// calls allows only functions known to be pure, since any other may write.
func (r *sqlReader) calls(ts tokens) {
	for i, t := range ts {
		if t.kind != word && t.kind != quoted || !ts.at(i+1).is("(") {
			continue
		}
		start := i
		if ts.at(i - 1).is(".") {
			start = i - 2
		}
		builtIn := t.kind == word && (start == i || ts.at(start).is("pg_catalog"))
		switch {
		case builtIn && (slices.Contains(sqlKeywords, t.text) || slices.Contains(pureFunctions, t.text)):
		case ts.at(start-1).is("into", "as", "with", "recursive", "::"): // a list of columns, or a type
		default:
			r.unknown("call " + shorten(t.text) + "(), which stile does not know to be read-only")
		}
	}
}

func (r *sqlReader) copy(ts tokens) {
	r.changes(ts)
	r.calls(ts[min(2, len(ts)):])
	direction := copyDirection(ts)
	switch {
	case ts.at(direction).is("to") && ts.at(direction+1).is("stdout"):
	case ts.at(direction).is("from") && ts.at(direction+1).is("stdin"):
		r.find(effect.RemoteChange, "change rows in a database")
	default:
		r.unknown("have a database open a file or run a program")
	}
}

// copyDirection returns the index of a COPY statement's own TO or FROM.
func copyDirection(ts tokens) int {
	depth := 0
	for i, t := range ts {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.is("to", "from"):
			return i
		}
	}
	return len(ts)
}

// sessionOnly reports whether a statement only sets up the connection, or asks
// SQLite about itself.
func sessionOnly(ts tokens) bool {
	switch first := ts[0]; {
	case first.is("begin", "start", "commit", "end", "rollback", "abort"):
		return !slices.ContainsFunc(ts[1:], func(t token) bool { return !t.is(transactionWords...) })
	case first.is("use", "savepoint"):
		return len(ts) == 2
	case first.is("set"):
		name := ts.at(1)
		if name.is("local", "session") {
			name = ts.at(2)
		}
		return name.is(sessionSettings...) && !contains(ts, "(", "@") && (name.is("search_path") || !contains(ts, ","))
	case first.is("pragma"):
		if ts.at(2).is(".") {
			ts = ts[2:]
		}
		return ts.at(1).is(queryPragmas...) || ts.at(1).is(settingPragmas...) && len(ts) == 2
	}
	return false
}

// sqlKeywords may stand before a parenthesis without being a call.
var sqlKeywords = []string{
	"select", "from", "where", "and", "or", "not", "in", "exists", "any", "all", "some", "as", "on", "using", "join",
	"lateral", "values", "over", "filter", "group", "by", "having", "union", "intersect", "except", "case", "when",
	"then", "else", "between", "like", "ilike", "is", "distinct", "limit", "offset", "row", "array", "materialized",
	"explain", "analyze", "set", "conflict", "returning", "cube", "rollup", "sets", "index", "key", "to", "with",
	"csv", "against", "match", "interval", "numeric", "decimal", "varchar", "char", "character", "timestamp",
}

// pureFunctions change nothing, and open no file, in any of the three databases.
var pureFunctions = []string{
	"count", "sum", "avg", "min", "max", "total", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop",
	"var_samp", "bool_and", "bool_or", "every", "array_agg", "string_agg", "group_concat", "percentile_cont",
	"percentile_disc", "mode", "grouping", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
	"lag", "lead", "first_value", "last_value", "nth_value", "coalesce", "nullif", "ifnull", "isnull", "if", "iif",
	"greatest", "least", "cast", "convert", "typeof", "pg_typeof", "abs", "ceil", "ceiling", "floor", "round",
	"trunc", "truncate", "mod", "pow", "power", "sqrt", "exp", "ln", "log", "log10", "sign", "random", "rand",
	"width_bucket", "length", "char_length", "character_length", "octet_length", "lower", "upper", "initcap", "trim",
	"ltrim", "rtrim", "btrim", "left", "right", "lpad", "rpad", "substr", "substring", "substring_index", "position",
	"strpos", "instr", "locate", "replace", "translate", "reverse", "repeat", "concat", "concat_ws", "split_part",
	"starts_with", "format", "printf", "quote", "quote_ident", "quote_literal", "ascii", "chr", "unicode", "hex",
	"unhex", "encode", "decode", "md5", "sha1", "sha2", "sha256", "regexp_replace", "regexp_match", "regexp_matches",
	"regexp_like", "regexp_substr", "regexp_split_to_array", "now", "date", "time", "datetime", "julianday",
	"unixepoch", "strftime", "extract", "date_part", "date_trunc", "age", "to_char", "to_date", "to_number",
	"to_timestamp", "timezone", "make_date", "make_interval", "curdate", "curtime", "current_timestamp", "date_add",
	"date_sub", "date_format", "datediff", "timestampdiff", "from_unixtime", "unix_timestamp", "utc_timestamp",
	"year", "month", "week", "day", "hour", "minute", "second", "array_length", "array_to_string", "string_to_array",
	"array_position", "cardinality", "unnest", "generate_series", "json", "json_extract", "json_unquote",
	"json_type", "json_valid", "json_length", "json_keys", "json_contains", "json_object", "json_array", "json_each",
	"json_tree", "json_agg", "json_array_length", "json_array_elements", "json_build_object", "json_group_array",
	"json_group_object", "json_arrayagg", "json_object_keys", "to_json", "to_jsonb", "row_to_json", "jsonb_agg",
	"jsonb_each", "jsonb_each_text", "jsonb_array_length", "jsonb_array_elements", "jsonb_array_elements_text",
	"jsonb_build_object", "jsonb_object_keys", "jsonb_pretty", "jsonb_typeof", "jsonb_path_query", "to_tsvector",
	"to_tsquery", "plainto_tsquery", "ts_rank", "gen_random_uuid", "uuid", "version", "sqlite_version", "database",
	"schema", "user", "current_user", "current_database", "current_schema", "current_setting", "pg_size_pretty",
	"pg_database_size", "pg_relation_size", "pg_total_relation_size", "pg_table_size", "pg_indexes_size",
	"pg_get_indexdef", "pg_get_constraintdef", "pg_get_viewdef", "pg_get_functiondef", "pg_get_triggerdef",
	"pg_get_expr", "pg_get_userbyid", "pg_is_in_recovery", "pg_backend_pid", "pg_blocking_pids",
	"pg_postmaster_start_time", "format_type", "obj_description", "col_description", "to_regclass",
	"json_quote", "json_pretty", "sqlite_source_id", "timediff", "glob", "zeroblob", "randomblob", "likely", "unlikely",
	"has_table_privilege", "pragma_table_info", "pragma_index_list", "pragma_index_info", "pragma_foreign_key_list",
}

// passwordNames are the tables, columns and settings in which a server keeps credentials.
var passwordNames = []string{
	"pg_shadow", "pg_authid", "pg_user_mapping", "pg_user_mappings", "user_mapping_options", "pg_subscription", "subconninfo",
	"primary_conninfo", "pg_hba_file_rules", "decrypted_secrets", "decrypted_key", "authentication_string", "slave_master_info",
	"password_history", "named_collections",
}

// fileTables are SQLite's tables of files, which take the path from a WHERE as well as from a call.
var fileTables = []string{"fsdir", "zipfile"}

var transactionWords = []string{
	"transaction", "work", "read", "only", "write", "isolation", "level", "serializable", "repeatable", "committed",
	"deferred", "immediate", "exclusive", ",",
}

// sessionSettings last as long as the connection.
var sessionSettings = []string{
	"search_path", "statement_timeout", "lock_timeout", "timezone", "time", "time_zone", "names", "client_encoding",
	"client_min_messages", "datestyle", "work_mem", "enable_seqscan", "transaction",
}

// queryPragmas change nothing on disk, whatever their argument.
var queryPragmas = []string{
	"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list",
	"foreign_key_check", "integrity_check", "quick_check", "database_list", "compile_options", "collation_list",
	"function_list", "foreign_keys", "busy_timeout", "query_only", "page_count", "freelist_count",
}

// settingPragmas change nothing when they have no argument.
var settingPragmas = []string{
	"journal_mode", "user_version", "schema_version", "application_id", "page_size", "cache_size", "encoding",
	"synchronous", "auto_vacuum",
}
