//go:build !linux

package watch

import (
	"errors"
	"os"
)

// Available reports false.
func Available() bool { return false }

// Install fails.
func Install(Scope) (*os.File, error) { return nil, errors.ErrUnsupported }

// Serve has nothing to serve.
func Serve(*os.File, Handler) (settle func()) { return func() {} }
