package hosts

import (
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// Lending is which of this machine's agents have a model for a judge whose api is "host", by title.
type Lending struct {
	By    []string `json:"by"`
	NotBy []string `json:"notBy"`
}

// LendingTo is nil for a judge that has a server of its own.
func LendingTo(sys paths.System, judge config.Judge) *Lending {
	if judge.API != config.Host {
		return nil
	}
	l := &Lending{[]string{}, []string{}}
	for _, h := range All() {
		switch lender, ok := h.(host.Lender); {
		case !h.Present(sys):
		case ok && lender.Lends(judge):
			l.By = append(l.By, h.Title())
		default:
			l.NotBy = append(l.NotBy, h.Title())
		}
	}
	return l
}

// Complete reports whether the judge has a model in every agent, and there is one.
func (l *Lending) Complete() bool { return len(l.By) > 0 && len(l.NotBy) == 0 }

func (l *Lending) String() string {
	lent := "lent by " + strings.Join(l.By, ", ")
	switch {
	case len(l.By) == 0:
		return "lent by no agent on this machine, so the judge fails and allows nothing"
	case len(l.NotBy) > 0:
		return lent + " but not by " + strings.Join(l.NotBy, ", ") + ", where the judge fails and allows nothing"
	}
	return lent
}
