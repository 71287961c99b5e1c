//go:build !unix

package stakes

func isSealed(string) bool { return false }
