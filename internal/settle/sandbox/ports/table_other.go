//go:build !linux

package ports

import (
	"errors"
	"os"
)

// OpenTable fails, since only Linux gives a sandbox a network of its own.
func OpenTable() (*os.File, error) { return nil, errors.ErrUnsupported }

func read(*os.File) (Listeners, error) { return nil, errors.ErrUnsupported }
