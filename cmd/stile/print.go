package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/actions"
)

// All that a command prints goes through this file, which keeps an agent's text
// from steering the terminal.

func say(format string, values ...any) { fmt.Println(display.Line(fmt.Sprintf(format, values...))) }

// sayLines prints a text of several lines, each after a margin.
func sayLines(margin, text string) {
	for line := range strings.Lines(text) {
		say("%s", strings.TrimRight(margin+strings.ReplaceAll(line, "\t", "    "), " \r\n"))
	}
}

// warn prints each message that is not empty.
func warn(messages ...string) {
	for _, message := range messages {
		if message != "" {
			fmt.Fprintln(os.Stderr, "stile:", display.Line(message))
		}
	}
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// printJSON prints value on one line.
func printJSON[T any](value T) error {
	line, err := display.JSON(value)
	if err == nil {
		_, err = fmt.Print(line)
	}
	return err
}

// printTable lines up rows of equal length, and colours the verdict in one column.
func printTable(rows [][]string, verdictColumn int) {
	for _, line := range actions.Table(rows, func(column int, cell string) string {
		if column == verdictColumn && coloured() {
			return paint(cell)
		}
		return cell
	}) {
		fmt.Println(line)
	}
}

// show prints an action's output, and returns its error or else its exit status.
func show(out actions.Output, err error) error {
	for _, line := range out.Lines {
		say("%s", line)
	}
	warn(out.Warnings...)
	if err == nil && out.Failed {
		return exitFailed
	}
	return err
}

func coloured() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(os.Stdout)
}

func paint(verdict string) string {
	colour := "33" // yellow
	switch verdict {
	case "allow", "ok":
		colour = "32"
	case "notify":
		colour = "36"
	case "deny", "fail":
		colour = "31"
	}
	return "\x1b[1;" + colour + "m" + verdict + "\x1b[0m"
}
