//go:build share

package main

import (
	"log"
	"os"

	"github.com/stile/stile/release/share"
)

// With the tag "share", the program only writes its man page and completions into
// the folder that it is given. No stile that ships has this file in it.
func init() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run -tags share ./cmd/stile FOLDER")
	}
	if err := share.Write(os.Args[1], rootCommand()); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
