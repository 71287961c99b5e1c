package sandbox

import (
	"context"

	"github.com/stile/stile/internal/settle/sandbox/broker"
)

// Listens reports false, since the sandbox has this machine's own loopback.
func (brokered) Listens(uint16) bool { return false }

// Walls returns none: git is held by its judging and its leash alone.
func (brokered) Walls(context.Context, broker.LocalGit) ([]string, error) { return nil, nil }
