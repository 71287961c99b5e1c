package audit

import (
	"bytes"
	"errors"
	"maps"
	"time"

	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/store"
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
		if reached[file.id] = marks[file.id]; err == nil {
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
		if l == nil {
			continue
		}
		if l.Approver = ""; l.Time.After(time.Now()) { // it would outlive the retention, and top every page
			l.Time = time.Now()
		}
		l.Session, l.Call, l.Host, l.Tool = clipName(l.Session), clipName(l.Call), clipName(l.Host), clipName(l.Tool)
		l.Risk, l.Rule, l.By = effect.Risk(clipName(string(l.Risk))), effect.Rule(clipName(string(l.Rule))), effect.Decider(clipName(string(l.By)))
		events = append(events, l.event())
	}
	return events, nil
}

func clipName(text string) string { return display.Clip(text, maxName) }
