package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// interactive reports whether a person is there to answer.
func interactive() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// confirm takes anything but a yes for a no.
func confirm(question string) bool {
	fmt.Print(question, " [y/N] ")
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// showProgress replaces the last line of a terminal. An empty text erases it.
func showProgress(text string) {
	if isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	}
}
