package lang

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
	"has_table_privilege", "pragma_table_info", "pragma_index_list", "pragma_index_info", "pragma_foreign_key_list",
}

var passwordTables = []string{"pg_shadow", "pg_authid", "pg_user_mapping", "pg_user_mappings"}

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
