//go:build !linux && !darwin

package sandbox

import (
	"context"
	"errors"
	"os"
)

const (
	program = ""
	missing = "there is a sandbox only on Linux and macOS"
	refused = missing
)

// Front fails, since there is no sandbox.
func Front(_, _ []string, _ *os.File) (int, error) { return 0, errors.New(missing) }

// Supervise fails as [Front] does.
func Supervise(context.Context, func() (Job, error)) error { return errors.New(missing) }

func (backend) supervise(context.Context, Job, *Layout) (int, error) { return 0, errors.ErrUnsupported }
func otherEnd(*os.File) (string, error)                              { return "", errors.ErrUnsupported }
func holdSignals(context.Context, Job) (int, error)                  { return 0, errors.ErrUnsupported }
func keep() error                                                    { return errors.ErrUnsupported }
func sweepAll() error                                                { return errors.ErrUnsupported }
