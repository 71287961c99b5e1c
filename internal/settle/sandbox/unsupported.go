//go:build !linux && !darwin

package sandbox

import (
	"context"
	"errors"
)

const (
	program = ""
	missing = "there is a sandbox only on Linux and macOS"
	refused = missing
)

func (backend) confine(context.Context, Job, *Layout) (int, error) { return 0, errors.ErrUnsupported }
func (backend) keep(context.Context, Job, *Layout) (int, error)    { return 0, errors.ErrUnsupported }
func enter([]string) error                                         { return errors.ErrUnsupported }
func sweepAll() error                                              { return errors.ErrUnsupported }
