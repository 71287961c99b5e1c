package store

import (
	"context"
	"time"
)

// lease is how long an attendant counts as present after it last said so.
const lease = 15 * time.Second

// Attend says that somebody, such as a server, is there to show requests to a
// person. It goes on saying so until ctx ends or leave is called.
func (s *Store) Attend(ctx context.Context, name string) (leave func(), err error) {
	renew := func() error {
		_, err := change(ctx, s.db, `INSERT INTO attendants (name, until) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET until = $2`, name, now()+lease.Milliseconds())
		return err
	}
	if err := renew(); err != nil {
		return nil, err
	}
	attending, stop := context.WithCancel(ctx)
	left := make(chan struct{})
	go func() {
		defer close(left)
		for {
			// A write that fails only makes calls refuse, or wait out the lease.
			select {
			case <-time.After(lease / 3):
				_ = renew()
			case <-attending.Done():
				_, _ = change(context.WithoutCancel(ctx), s.db, `DELETE FROM attendants WHERE name = $1 OR until < $2`, name, now())
				return
			}
		}
	}()
	return func() { stop(); <-left }, nil
}

// Attended reports whether anybody is there to show a request to a person.
func (s *Store) Attended(ctx context.Context) (bool, error) {
	return scalar[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM attendants WHERE until > $1)`, now())
}
