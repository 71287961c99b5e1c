package sandbox

import (
	"context"

	"github.com/stile/stile/internal/settle/sandbox/broker"
)

// Walls returns none: git is held by its judging and its leash alone.
func (brokered) Walls(context.Context, broker.LocalGit) ([]string, error) { return nil, nil }
