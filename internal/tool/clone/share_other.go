//go:build !linux && !darwin

package clone

import "os"

// createFrom makes an empty file, having no way to share the source's blocks.
func createFrom(_ *os.File, name string) (target *os.File, shared bool, err error) {
	target, err = createEmpty(name)
	return target, false, err
}
