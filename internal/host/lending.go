package host

import (
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/paths"
)

// Lending is which of this machine's agents have a model for a judge whose api is "host", by title.
type Lending struct {
	By    []string `json:"by"`
	NotBy []string `json:"notBy"`
}

// LendingTo returns which of the hosts lend the judge a model. It is nil for a judge that has a server of its own.
func LendingTo(hosts []*Host, sys paths.System, j config.Judge) *Lending {
	if j.API != config.Host {
		return nil
	}
	l := &Lending{[]string{}, []string{}}
	for _, h := range hosts {
		switch {
		case !h.Present(sys):
		case j.Quick() && h.LendsQuick, !j.Quick() && h.LendsLLM:
			l.By = append(l.By, h.Title)
		default:
			l.NotBy = append(l.NotBy, h.Title)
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
