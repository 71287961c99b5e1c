package approval

import (
	"context"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/store"
)

// Announcer returns what raises the notices that the user has chosen, or nil for none.
func Announcer(ask config.Ask) func(context.Context, store.Request) {
	return nil
}
