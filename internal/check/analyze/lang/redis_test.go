package lang

import (
	"strings"
	"testing"
)

var redisCases = table{
	"":               {`ping`, `GET flushall`, `get §`, `KEYS *`, `config get maxmemory*`, `CLIENT LIST`},
	"remote.change":  {`SET a b`, `del a`, `client kill id 1`},
	"data.destroy":   {`FLUSHALL`, `flushdb async`, `DEL §`},
	"secret.print":   {`CONFIG GET *`, `config get requirepass`, `config get §`},
	"unknown.client": {``, `§`, `EVAL a 0`, `CONFIG SET dir /`, `CONFIG`, `CLIENT §`, `MODULE LOAD a`},
}

func redisLine(line string) Reading { return Redis(strings.Fields(line)) }

func TestRedis(t *testing.T) { redisCases.check(t, redisLine) }
