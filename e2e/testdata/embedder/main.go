// The embedder runs one command as the manual shows, under a guard for the home that it is given.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"github.com/stile/stile"
)

func main() {
	home, program, dir, command := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	guard, err := stile.New(stile.WithHome(home))
	if err != nil {
		log.Fatal(err)
	}
	call := stile.Call{Session: "job", Dir: dir, Tool: "shell", Op: stile.OpShell, Command: command, Wrapper: stile.Sandbox(program)}
	err = guard.Do(context.Background(), call, func(d stile.Decision) error {
		shell := exec.Command("sh", "-c", d.Command)
		shell.Dir, shell.Stdout, shell.Stderr = dir, os.Stdout, os.Stdout
		return shell.Run()
	})
	if err != nil {
		log.Fatal(err)
	}
}
