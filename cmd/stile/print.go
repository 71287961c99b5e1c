package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/actions"
)

// All that a command prints goes through this file, which keeps an agent's text
// from steering the terminal.

func say(format string, values ...any) { fmt.Println(display.Line(fmt.Sprintf(format, values...))) }

func warn(message string) { fmt.Fprintln(os.Stderr, "stile:", display.Line(message)) }

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// printJSON prints value on one line.
func printJSON[T any](value T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := fmt.Print(display.JSON(encoded.String()))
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
	for _, warning := range out.Warnings {
		warn(warning)
	}
	if err == nil && out.Failed {
		return exitFailed
	}
	return err
}

func counted(n int, noun string) string { return actions.Counted(n, noun) }

func coloured() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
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
