package host

import "github.com/stile/stile/internal/config"

// A Lender is a [Host] whose adapter sets Models in its calls. Reports to the
// user go by this, so a host that is none is said to lend no model.
type Lender interface {
	// Lends reports whether the host has models of the kind that the judge needs.
	Lends(judge config.Judge) bool
}
