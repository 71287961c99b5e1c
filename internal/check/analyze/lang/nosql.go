package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Mongo reads a script for the MongoDB shell. That is JavaScript with all of
// Node in reach, so only known names, used in plain ways, are understood.
func Mongo(script string) Reading {
	ts, ok := lexMongo(script)
	m := mongoReader{tokens: ts}
	if !ok {
		m.unknown()
	}
	for i, t := range ts {
		switch t.kind {
		case word:
			m.word(i)
		case quoted:
			m.operator(t.text)
		case symbol:
			m.symbol(i)
		}
	}
	return m.Reading
}

type mongoReader struct {
	Reading
	tokens
	depth  int
	locals []mongoLocal
}

// mongoLocal is a name that the script declares, until its brackets close.
type mongoLocal struct {
	name      string
	depth     int
	parameter bool // it also ends with its argument
}

const maxMongoLocals = 64

func (m *mongoReader) unknown() {
	m.find(effect.UnknownClient, "run a MongoDB script that stile cannot read")
}

func (m *mongoReader) word(i int) {
	name, before, after := m.at(i).text, m.at(i-1), m.at(i+1)
	switch {
	case before.is("."):
		m.member(i)
	case before.is("{", ",") && after.is(":"):
		m.operator(name)
	case before.is("const", "let"):
		m.declare(mongoLocal{name: name, depth: m.depth})
	case after.is("=>") && m.depth > 0:
		m.declare(mongoLocal{name, m.depth, true})
	case before.is("(") && after.is(")") && m.depth > 1 && (m.at(i-2).is("function") || m.at(i+2).is("=>")):
		m.declare(mongoLocal{name, m.depth - 1, true})
	case slices.Contains(mongoGlobals, name):
	case after.is("(") || !slices.ContainsFunc(m.locals, func(l mongoLocal) bool { return l.name == name }):
		m.unknown()
	}
}

func (m *mongoReader) declare(local mongoLocal) {
	if len(m.locals) < maxMongoLocals {
		m.locals = append(m.locals, local)
	}
}

// member judges a method by its name even when it is not called here, since it
// may be handed to something that calls it.
func (m *mongoReader) member(i int) {
	name, called := m.at(i).text, m.at(i+1).is("(")
	everything := m.at(i+2).is(")") || m.at(i+2).is("{") && m.at(i+3).is("}")
	switch {
	case slices.Contains(mongoDestroys, name), slices.Contains([]string{"deleteMany", "remove", "updateMany"}, name) && (everything || !called):
		m.find(effect.DataDestroy, "destroy MongoDB data with "+name)
	case name == "users" && m.at(i-2).is("system"):
		m.operator("system.users")
	case slices.Contains(mongoMigrations, name):
		m.find(effect.DataMigrate, "change a database's schema with "+name)
	case slices.Contains(mongoWrites, name):
		m.find(effect.RemoteChange, "change MongoDB data with "+name)
	case called && slices.Contains([]string{"runCommand", "adminCommand"}, name):
		m.command(i + 2)
	case called && slices.Contains([]string{"forEach", "map"}, name) && !m.inlineFunction(i+2):
		m.unknown()
	case called && !slices.Contains(mongoReads, name), slices.Contains([]string{"constructor", "prototype", "__proto__"}, name), m.at(i + 1).is("="):
		m.unknown()
	}
}

func (m *mongoReader) inlineFunction(i int) bool {
	return m.at(i).is("function", "print", "printjson") || m.at(i+1).is("=>") || m.at(i).is("(") && m.at(i+3).is("=>")
}

// command judges a database command by its name, or its document's first key.
func (m *mongoReader) command(i int) {
	if m.at(i).is("{") && m.at(i+2).is(":") {
		i++
	} else if m.at(i).kind != quoted || !m.at(i+1).is(")") {
		m.unknown()
	}
	switch name := m.at(i).text; {
	case slices.Contains(mongoDestroys, name):
		m.find(effect.DataDestroy, "destroy MongoDB data with "+name)
	case !slices.Contains(mongoQueryCommands, name):
		m.unknown()
	}
}

// operator looks for the stages that write or run code on the server, and for the names that lead to passwords.
func (m *mongoReader) operator(name string) {
	switch name {
	case "$out":
		m.find(effect.DataDestroy, "replace a MongoDB collection with $out")
	case "$merge":
		m.find(effect.RemoteChange, "change MongoDB data with $merge")
	case "system.users", "system.keys", "showCredentials":
		m.find(effect.SecretPrint, "read the passwords that a database server keeps")
	case "$where", "$function", "$accumulator":
		m.unknown()
	}
}

func (m *mongoReader) symbol(i int) {
	t, before := m.at(i), m.at(i-1)
	afterValue := before.kind != symbol && before.kind != noToken && !before.is("of", "return") || before.is(")", "]", "}", ".")
	switch {
	case t.is("[") && afterValue && (m.at(i+1).kind != number || !m.at(i+2).is("]")), // a computed member
		t.is("]") && m.at(i+1).is(":"),        // a computed key
		t.is("(") && before.is(")", "]", "."), // a call of a computed function
		t.is("=") && !m.at(i-2).is("const", "let") && !before.is("db"):
		m.unknown()
	}
	switch {
	case t.is("(", "[", "{"):
		m.depth++
	case t.is(")", "]", "}", ",", ";"):
		if t.is(")", "]", "}") {
			m.depth--
		}
		m.locals = slices.DeleteFunc(m.locals, func(l mongoLocal) bool {
			return l.depth > m.depth || l.parameter && l.depth == m.depth && t.is(",", ";")
		})
	}
}

// lexMongo fails on templates, comments, and escapes that could spell a name.
func lexMongo(script string) (ts tokens, ok bool) {
	ok = !hasHole(script)
	c := cursor{text: script}
	for c.skip(" \t\r\n"); !c.done(); c.skip(" \t\r\n") {
		if ahead := c; (len(ts) == 0 || ts.last().is(";")) && slices.Contains([]string{"show", "use"}, ahead.take(isWord)) && ahead.skip(" ") != "" {
			ahead.take(func(b byte) bool { return isWord(b) || b == '-' })
			c = ahead
			continue
		}
		t, valid := mongoToken(&c, ts.last())
		ts, ok = append(ts, t), ok && valid
	}
	return ts, ok
}

func mongoToken(c *cursor, last token) (token, bool) {
	switch b := c.peek(); {
	case b == '"' || b == '\'':
		text, closed := c.escaped(c.next())
		plain := strings.NewReplacer(`\\`, "", `\"`, "", `\'`, "").Replace(text)
		return token{quoted, text}, closed && !strings.Contains(plain, `\`)
	case isDigit(b):
		return token{number, c.skip("0123456789")}, true
	case isLetter(b) || b == '$':
		return token{word, c.take(func(b byte) bool { return isWord(b) || b == '$' })}, true
	case last.is(":", "(", ",", "[") && c.accept("/"):
		closed := !oneOf(c.peek(), "/*") && c.regex('/', bracketSyntax{escapes: true})
		c.skip("gimsu")
		return token{kind: pattern}, closed
	case oneOf(b, "=!<>"):
		operator := c.skip("=!<>")
		return token{symbol, operator}, slices.Contains([]string{"=", "=>", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "!"}, operator)
	default:
		return token{symbol, string(c.next())}, oneOf(b, "(){}[].,;:+-*&|")
	}
}

var (
	mongoGlobals = []string{
		"db", "rs", "sh", "print", "printjson", "console", "JSON", "EJSON", "Date", "Math", "ObjectId", "ISODate",
		"UUID", "NumberInt", "NumberLong", "NumberDecimal", "RegExp", "quit", "new", "true", "false", "null",
		"undefined", "const", "let", "function", "return", "if", "else", "for", "of", "await",
	}
	mongoReads = []string{
		"find", "findOne", "aggregate", "count", "countDocuments", "estimatedDocumentCount", "distinct", "explain",
		"sort", "limit", "skip", "project", "projection", "hint", "collation", "batchSize", "maxTimeMS", "pretty",
		"toArray", "forEach", "map", "next", "hasNext", "itcount", "size", "stats", "dataSize", "storageSize",
		"totalSize", "totalIndexSize", "getIndexes", "getIndexKeys", "getCollection", "getCollectionNames",
		"getCollectionInfos", "getSiblingDB", "getName", "getMongo", "getDBNames", "getDBs", "getUsers", "getRoles",
		"version", "hello", "isMaster", "serverStatus", "hostInfo", "currentOp", "status", "conf",
		"printReplicationInfo", "log", "stringify", "toString", "toISOString", "getTime", "getTimestamp", "now", "round",
		"floor", "join", "includes",
	}
	mongoQueryCommands = []string{
		"ping", "hello", "isMaster", "ismaster", "buildInfo", "serverStatus", "dbStats", "collStats", "connectionStatus",
		"hostInfo", "listDatabases", "listCollections", "listIndexes", "replSetGetStatus", "currentOp", "count",
		"distinct", "find",
	}
	mongoWrites = []string{
		"insert", "insertOne", "insertMany", "update", "updateOne", "updateMany", "replaceOne", "save", "deleteOne",
		"deleteMany", "remove", "findAndModify", "findOneAndUpdate", "findOneAndReplace", "findOneAndDelete",
		"bulkWrite", "createUser", "updateUser", "killOp",
	}
	mongoMigrations = []string{
		"createCollection", "createView", "createIndex", "createIndexes", "ensureIndex", "dropIndex", "dropIndexes",
		"renameCollection",
	}
	mongoDestroys = []string{
		"drop", "dropDatabase", "dropUser", "dropAllUsers", "dropRole", "dropAllRoles", "shutdownServer", "shutdown",
	}
)

// Redis reads one command, given as the words that follow redis-cli's flags.
func Redis(words []string) Reading {
	var r Reading
	if len(words) == 0 {
		r.find(effect.UnknownClient, "send Redis commands that stile cannot see")
		return r
	}
	name := strings.ToUpper(words[0])
	if len(words) > 1 && slices.Contains(redisContainers, name) {
		name += "|" + strings.ToUpper(words[1])
	}
	shown := shorten(strings.Replace(name, "|", " ", 1))
	switch {
	case name == "CONFIG|GET" && revealsPassword(words[2:]):
		r.find(effect.SecretPrint, "print a Redis server's password")
	case slices.Contains(redisReads, name):
	case slices.Contains(redisDestroys, name), slices.Contains([]string{"DEL", "UNLINK"}, name) && hasHole(strings.Join(words, "")):
		r.find(effect.DataDestroy, "destroy Redis data with "+shown)
	case slices.Contains(redisWrites, name):
		r.find(effect.RemoteChange, "change Redis data with "+shown)
	default:
		r.find(effect.UnknownClient, "run "+shown+", which stile does not know to be read-only")
	}
	return r
}

// revealsPassword reports whether a pattern could match requirepass, masterauth
// or their kin. Only a glob that follows a known start is safe.
func revealsPassword(patterns []string) bool {
	for _, text := range patterns {
		text = strings.ToLower(text)
		wild := strings.IndexAny(text, `*?[\`+effect.Hole)
		for _, secret := range []string{"requirepass", "masterauth", "primaryauth", "tls-key-file-pass", "tls-client-key-file-pass"} {
			if text == secret || wild >= 0 && strings.HasPrefix(secret, text[:wild]) {
				return true
			}
		}
	}
	return false
}

// redisContainers take a subcommand, which the lists below join on with a bar.
var redisContainers = []string{
	"ACL", "CLIENT", "CLUSTER", "COMMAND", "CONFIG", "FUNCTION", "LATENCY", "MEMORY", "MODULE", "OBJECT", "PUBSUB",
	"SCRIPT", "SLOWLOG", "XGROUP", "XINFO",
}

var redisReads = []string{
	"PING", "ECHO", "INFO", "DBSIZE", "TIME", "LASTSAVE", "ROLE", "SELECT", "MONITOR", "SUBSCRIBE", "PSUBSCRIBE",
	"QUIT", "KEYS", "SCAN", "EXISTS", "TYPE", "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME", "RANDOMKEY", "DUMP",
	"SORT_RO", "GET", "MGET", "STRLEN", "GETRANGE", "GETBIT", "BITCOUNT", "BITPOS", "PFCOUNT", "HGET", "HMGET",
	"HGETALL", "HKEYS", "HVALS", "HLEN", "HEXISTS", "HSCAN", "HSTRLEN", "HRANDFIELD", "HTTL", "LRANGE", "LLEN",
	"LINDEX", "LPOS", "SMEMBERS", "SCARD", "SISMEMBER", "SMISMEMBER", "SSCAN", "SRANDMEMBER", "SINTER", "SINTERCARD",
	"SUNION", "SDIFF", "ZRANGE", "ZREVRANGE", "ZRANGEBYSCORE", "ZREVRANGEBYSCORE", "ZRANGEBYLEX", "ZCARD", "ZCOUNT",
	"ZSCORE", "ZMSCORE", "ZRANK", "ZREVRANK", "ZSCAN", "XRANGE", "XREVRANGE", "XLEN", "XREAD", "XPENDING",
	"XINFO|STREAM", "XINFO|GROUPS", "XINFO|CONSUMERS", "GEOPOS", "GEODIST", "GEOHASH", "GEOSEARCH", "JSON.GET",
	"JSON.MGET", "JSON.TYPE", "JSON.OBJKEYS", "FT.SEARCH", "FT.INFO", "FT._LIST", "TS.GET", "TS.RANGE", "TS.INFO",
	"ACL|WHOAMI", "ACL|USERS", "CLIENT|LIST", "CLIENT|INFO", "CLIENT|ID", "CLUSTER|INFO", "CLUSTER|NODES",
	"CLUSTER|SLOTS", "CLUSTER|SHARDS", "COMMAND", "COMMAND|COUNT", "COMMAND|INFO", "COMMAND|DOCS", "CONFIG|GET",
	"FUNCTION|LIST", "LATENCY|LATEST", "LATENCY|HISTORY", "LATENCY|DOCTOR", "MEMORY|USAGE", "MEMORY|STATS",
	"MEMORY|DOCTOR", "MODULE|LIST", "OBJECT|ENCODING", "OBJECT|FREQ", "OBJECT|IDLETIME", "PUBSUB|CHANNELS",
	"PUBSUB|NUMSUB", "SCRIPT|EXISTS", "SLOWLOG|GET", "SLOWLOG|LEN",
}

var redisWrites = []string{
	"SET", "SETEX", "PSETEX", "SETNX", "MSET", "MSETNX", "GETSET", "GETDEL", "GETEX", "APPEND", "SETRANGE", "SETBIT",
	"INCR", "INCRBY", "INCRBYFLOAT", "DECR", "DECRBY", "DEL", "UNLINK", "EXPIRE", "PEXPIRE", "EXPIREAT", "PERSIST",
	"RENAME", "RENAMENX", "COPY", "MOVE", "RESTORE", "HSET", "HMSET", "HSETNX", "HDEL", "HINCRBY", "LPUSH", "RPUSH",
	"LPOP", "RPOP", "BLPOP", "BRPOP", "LSET", "LREM", "LTRIM", "LINSERT", "LMOVE", "SADD", "SREM", "SPOP", "SMOVE",
	"ZADD", "ZREM", "ZINCRBY", "ZPOPMIN", "ZPOPMAX", "ZREMRANGEBYSCORE", "ZREMRANGEBYRANK", "XADD", "XDEL", "XTRIM",
	"XACK", "XREADGROUP", "XGROUP|CREATE", "PFADD", "GEOADD", "PUBLISH", "JSON.SET", "JSON.DEL", "SAVE", "BGSAVE",
	"BGREWRITEAOF", "CLIENT|KILL", "SLOWLOG|RESET",
}

var redisDestroys = []string{
	"FLUSHALL", "FLUSHDB", "SWAPDB", "SHUTDOWN", "REPLICAOF", "SLAVEOF", "CLUSTER|RESET", "CLUSTER|FLUSHSLOTS",
	"FUNCTION|FLUSH", "XGROUP|DESTROY", "FT.DROPINDEX",
}
