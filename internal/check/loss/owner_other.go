//go:build !unix

package loss

func belongsToOthers(string) bool { return false }
