package stile

import "context"

// saveWorkspace makes an undo point of all that exists only in the workspace, and returns its id.
func (g *Guard) saveWorkspace(ctx context.Context, r ruling) (string, error) {
	return "", nil
}
