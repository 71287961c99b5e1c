package git

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"
)

// MayTrack is false if the index plainly has no file of these names.
func (r Repo) MayTrack(files []string) bool {
	const abbreviatesNames = "DIRC\x00\x00\x00\x04"
	texts := []string{abbreviatesNames}
	for _, file := range files {
		texts = append(texts, path.Base(file)+"\x00")
	}
	return r.indexMayHold(texts...)
}

// indexMayHold searches the index's bytes, which saves starting git. A split index keeps its entries elsewhere.
func (r Repo) indexMayHold(texts ...string) bool {
	index, _ := os.ReadFile(r.Dir + "/index") // git cannot read it either
	if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(index, []byte(text)) }) {
		return true
	}
	entries, _ := os.ReadDir(r.Dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), "sharedindex.") })
}
