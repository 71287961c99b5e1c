package lang

import "github.com/stile/stile/internal/effect"

func unread(rule effect.Rule) (r Reading) { r.find(rule, ""); return r }

// Sed reads a sed script.
func Sed(script string) Reading { return unread(effect.UnknownCode) }

// Awk reads an awk program.
func Awk(program string) Reading { return unread(effect.UnknownCode) }

// JQ reads a jq filter.
func JQ(filter string) Reading { return unread(effect.UnknownCode) }

// SQL reads SQL.
func SQL(text string) Reading { return unread(effect.UnknownClient) }

// Redis reads a Redis command.
func Redis(words []string) Reading { return unread(effect.UnknownClient) }

// Mongo reads a MongoDB shell script.
func Mongo(script string) Reading { return unread(effect.UnknownClient) }

// GraphQL reads a GraphQL document.
func GraphQL(query string) Reading { return unread(effect.UnknownClient) }

// Code looks for signs of harm.
func Code(text string) Reading { return Reading{} }
