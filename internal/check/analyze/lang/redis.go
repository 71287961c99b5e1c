package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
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
