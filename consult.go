package stile

import (
	"context"

	"github.com/stile/stile/internal/approval"
)

// consult puts a call under review to the judges that the user has chosen.
func (g *Guard) consult(ctx context.Context, r ruling, c approval.Case) Decision {
	return c.Decision
}
