package stile

import (
	"context"

	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/settle/judge"
)

// consult puts a call under review to the judges that the user has chosen.
func (g *Guard) consult(ctx context.Context, r ruling, c approval.Case) Decision {
	panel := judge.Panel{
		System: g.sys, Settings: r.config.JudgesInForce(), Trusted: r.config.Trusted,
		Workspace: c.Workspace, Folder: r.session.Folder(),
	}
	return panel.Review(ctx, judge.Case{Call: c.Call, Decision: c.Decision, Findings: r.findings, Digest: r.digest})
}
