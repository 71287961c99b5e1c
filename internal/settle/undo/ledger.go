package undo

import (
	"context"
	"encoding/json"
	"time"

	"github.com/stile/stile/internal/sys/textfile"
)

// ledger spares most saves a look through the whole store.
type ledger struct {
	// Sizes is how much each project has stored at most.
	Sizes map[string]int64 `json:"sizes"`
	// Clock orders and ages the points. It runs only as far as the time of day and
	// the machine's uptime agree, so a jump of either ages nothing.
	Clock time.Duration `json:"clock"`
	// Time and Uptime are those at which Clock was last read.
	Time   time.Time     `json:"time"`
	Uptime time.Duration `json:"uptime"`
	// Swept is the Clock of the last sweep.
	Swept time.Duration `json:"swept"`
}

// ledger reads the ledger, or sweeps the store to draw it up anew, and advances its clock.
func (s Store) ledger(ctx context.Context) (*ledger, error) {
	l := &ledger{}
	data, err := textfile.ReadRegular(s.path("ledger"))
	if err != nil || json.Unmarshal(data, l) != nil || l.Sizes == nil {
		l = &ledger{Time: s.now(), Uptime: s.uptime()}
		if points, _ := s.Points(); len(points) > 0 { // the sweep reports what cannot be read
			l.Clock = points[0].Clock
		}
		if err := s.sweep(ctx, l, ""); err != nil {
			return nil, err
		}
	}
	now, up := s.now(), s.uptime()
	running := up
	if up >= l.Uptime { // else the machine has been restarted
		running -= l.Uptime
	}
	l.Clock += max(min(running, now.Sub(l.Time)), time.Nanosecond)
	l.Time, l.Uptime = now, up
	return l, nil
}

func (s Store) writeLedger(l *ledger) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return s.write(data, "ledger")
}

// allowance is the room that the other projects leave a project. So that a full
// store starves none, each may have an eighth, and the others give way as they save.
func (s Store) allowance(l *ledger, project string) int64 {
	left := s.limits.MaxSize
	for other, size := range l.Sizes {
		if other != project {
			left -= size
		}
	}
	return max(left, s.limits.MaxSize/8)
}
