package main

import (
	"errors"
	"os"
)

// replaceStdin fails on Windows, where no process can replace itself and hooks name stile.
func replaceStdin(*os.File) error { return errors.ErrUnsupported }
