//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"os"

	"github.com/stile/stile/internal/settle/sandbox/watch"
)

// watchCalls is the service that delivers the program's signals to the session's
// other jobs, and reports what the mounts refuse. The sandbox holds without it.
func watchCalls(_ context.Context, box *Box) (stop func(), err error) {
	if len(box.Args) > 1 && box.Args[1] == Command { // the self-test must meet the bare walls
		return nil, nil
	}
	scope := watch.Scope{Files: !box.SignalsOnly}
	switch {
	case !box.backend.SharesPIDs:
	case box.SendsSignals, box.SignalsOnly:
		scope.SignalsUpTo = watch.AllSignals
	default: // which spares the program's signals to its own children
		scope.SignalsUpTo = uint32(box.Keeper)
	}
	keeper, end, err := newLink()
	if err != nil {
		return nil, err
	}
	_, err = box.link.call(message{Op: watchOp, Watch: scope, Bare: box.SignalsOnly, files: []*os.File{end}})
	if err := errors.Join(err, end.Close()); err != nil {
		keeper.close()
		return nil, err
	}
	reports := newReporter(box)
	settled := make(chan func(), 1)
	go func() {
		defer keeper.close()
		defer close(settled)
		if m, err := keeper.receive(); err == nil && len(m.files) == 1 {
			settled <- watch.Serve(m.files[0], watch.Handler{Signal: box.deliver, Make: box.Layout.noteMade, Write: reports.write, Connect: reports.connect})
		}
	}()
	return func() {
		keeper.close()
		for settle := range settled {
			settle()
		}
	}, nil
}

// prepareThread restricts the thread that starts the program, and hands the supervisor its calls if they are wanted.
func (k *keeper) prepareThread(restrict func() error) error {
	defer closeAll(k.watch.files)
	if !k.watch.Bare {
		if err := restrict(); err != nil {
			return err
		}
	}
	if k.watch.Op == "" {
		return nil
	}
	supervisor, err := openLink(k.watch.files[0])
	if err != nil {
		return err
	}
	defer supervisor.close()
	listener, err := watch.Install(k.watch.Watch)
	if err == nil {
		return errors.Join(supervisor.send(message{files: []*os.File{listener}}), listener.Close())
	}
	if k.watch.Bare { // nothing else would hold its signals
		return err
	}
	return nil
}
