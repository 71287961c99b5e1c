package doctor

import (
	"fmt"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/sys/paths"
)

// Judges checks that each judge in force has a model. It asks none of them.
func Judges(sys paths.System, cfg config.Config) []Finding {
	var r report
	for _, j := range judge.InLine(sys, cfg.JudgesInForce()) {
		switch lending := host.LendingTo(hosts.All(), sys, j.Judge); {
		case j.Unresolved() != "":
			r.add(Warn, "judge", j.Unresolved()+", so the judge fails and allows nothing")
		case lending == nil:
			r.add(OK, "judge", fmt.Sprintf("%s: at %s; `stile judge test` tries it", j.Name, j.BaseURL))
		case lending.Complete():
			r.add(OK, "judge", fmt.Sprintf("%s: its model is %s", j.Name, lending))
		default:
			r.add(Warn, "judge", fmt.Sprintf("%s: its model is %s", j.Name, lending))
		}
	}
	return r
}
