package team

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/team/shipper"
)

const (
	shipEvery    = time.Second
	refreshEvery = 30 * time.Second
	// A shipper ends when there has been nothing to ship for linger, or an outage for persist.
	linger  = time.Minute
	persist = 24 * time.Hour
)

// KeepSyncing is the shipper. Of several that start at once, the last stays;
// the server would take nothing twice even from all of them. It waits out an
// outage, and ends at any other fault: a later call starts another.
func KeepSyncing(ctx context.Context, sys paths.System) error {
	heartbeat, me := file(sys, shipper.HeartbeatFile), rand.Text()
	if err := os.WriteFile(heartbeat, []byte(me), 0o600); err != nil {
		return err
	}
	var refreshed time.Time
	for busy := time.Now(); ctx.Err() == nil; time.Sleep(shipEvery) {
		if holder, err := textfile.Read(heartbeat); err != nil || string(holder) != me {
			return nil //nolint:nilerr // the machine was disconnected, or another has taken over
		}
		if err := os.Chtimes(heartbeat, time.Now(), time.Now()); err != nil {
			return err
		}
		moved, err := round(ctx, sys, &refreshed)
		if moved {
			busy = time.Now()
		}
		switch idle := time.Since(busy); {
		case err != nil && (!errors.Is(err, errOutage) || idle > persist):
			return err
		case err == nil && idle > linger:
			removed := os.Remove(heartbeat)
			_, err = round(ctx, sys, &refreshed) // a call that saw the file just before it went has not started another
			return errors.Join(removed, err)
		}
	}
	return ctx.Err()
}

// round ships what is new, and fetches the policy if that is due.
func round(ctx context.Context, sys paths.System, refreshed *time.Time) (moved bool, err error) {
	c, err := Open(sys)
	if err != nil {
		return false, err
	}
	defer c.Close()
	if time.Since(*refreshed) > refreshEvery && c.refreshPolicy(ctx) == nil {
		*refreshed = time.Now()
	}
	return c.ship(ctx)
}
