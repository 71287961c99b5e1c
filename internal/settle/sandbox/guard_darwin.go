package sandbox

import "context"

// watchFiles has nothing to do, since the profile goes by paths.
func watchFiles(context.Context, *Box) (stop func(), err error) { return nil, nil }
