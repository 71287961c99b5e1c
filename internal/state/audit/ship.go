package audit

import (
	"bytes"
	"errors"
	"maps"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

// maxShipped is far over any line that stile writes. A longer one would block the rest for good.
const maxShipped = 1 << 20

// Marks hold an offset for each file of the journal, by its id.
type Marks map[string]int64

// Ends returns how far each file of the journal reaches now.
func Ends(sys paths.System) (Marks, error) {
	files, err := snapshots(sys)
	ends := Marks{}
	for _, file := range files {
		ends[file.id] = file.size
	}
	return ends, err
}

// Shipment is the lines between two offsets of a journal file.
type Shipment struct {
	Journal  string
	From, To int64
	Lines    []byte
}

// Ship sends all that lies past the marks, oldest first, and returns the marks
// that it reached. The receiver says where it stands after each shipment, so
// marks that are out of date lose and double nothing.
func Ship(sys paths.System, marks Marks, send func(Shipment) (stands int64, err error)) (Marks, error) {
	files, unread := snapshots(sys)
	reached := Marks{}
	if unread != nil { // or else the files that are gone lose their marks
		maps.Copy(reached, marks)
	}
	var err error
	for _, file := range files {
		reached[file.id] = marks[file.id]
		if err == nil {
			reached[file.id], err = file.ship(marks[file.id], send)
		}
	}
	return reached, errors.Join(unread, err)
}

func (s snapshot) ship(from int64, send func(Shipment) (int64, error)) (int64, error) {
	for from < s.size {
		var lines []byte
		to, err := s.lines(from, func(text []byte) error {
			if len(text) <= maxShipped {
				lines = append(lines, text...)
			}
			return nil
		})
		if err != nil || to == from {
			return from, err
		}
		stands, err := send(Shipment{s.id, from, to, lines})
		if err == nil && (stands == from || stands < 0) {
			err = errors.New("the receiver neither takes the journal nor says where it stands")
		}
		if err != nil {
			return from, err
		}
		from = stands
	}
	return from, nil
}

// Received returns the events in lines that a machine has shipped. It skips the
// damaged ones, and believes nothing that only a server may say.
func Received(lines []byte) (events []store.Event, err error) {
	for text := range bytes.Lines(lines) {
		l, _, err := parse(text)
		if err != nil {
			return nil, err
		}
		if l != nil {
			l.tame()
			events = append(events, l.event())
		}
	}
	return events, nil
}

// Result returns the event for how a call came out, where that goes through no journal.
func Result(call effect.Call, succeeded bool) store.Event {
	return store.Event{Outcome: store.Outcome{Session: journal.ClipName(call.Session), Call: journal.ClipName(call.ID), Succeeded: succeeded}}
}

// tame holds a line from elsewhere to what stile itself writes.
func (l *line) tame() {
	l.Approver = ""
	// One from the future would outlive the retention, and one from long ago may not be a date at all.
	if now := time.Now(); l.Time.After(now) || l.Time.Unix() < 0 {
		l.Time = now
	}
	l.Session, l.Call, l.Host, l.Tool = journal.ClipName(l.Session), journal.ClipName(l.Call), journal.ClipName(l.Host), journal.ClipName(l.Tool)
	l.Risk, l.Rule, l.By = journal.ClipName(l.Risk), journal.ClipName(l.Rule), journal.ClipName(l.By)
	l.Request, l.Undo, l.Op, l.Mode = journal.ClipName(l.Request), journal.ClipName(l.Undo), journal.ClipName(l.Op), journal.ClipName(l.Mode)
	l.Dir, l.Subject, l.Reason = display.Clip(l.Dir, journal.MaxText), display.Clip(l.Subject, journal.MaxText), display.Clip(l.Reason, journal.MaxText)
	for _, j := range l.Judgments {
		if j.Answers != nil && j.Answers.Hazards == nil {
			j.Answers.Hazards = []effect.Chance{}
		}
	}
}
