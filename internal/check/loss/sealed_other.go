//go:build !unix

package loss

func isSealed(string) bool { return false }
