//go:build !linux && !darwin

package broker

// StandIn reports false, since there is no sandbox here.
func StandIn([]string) (status int, ok bool) { return 0, false }
