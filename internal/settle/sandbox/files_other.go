//go:build !linux

package sandbox

import "errors"

// Only Linux guards paths with mounts.
type placeholders struct{}

func enterer() string           { return "" }
func mountPairs([]string) error { return errors.ErrUnsupported }
