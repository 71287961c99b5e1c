package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stile/stile/internal/sys/display"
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
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = display.Line(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
			if i == verdictColumn && coloured() {
				cell = paint(cell)
			}
			line.WriteString(cell + padding)
		}
		fmt.Println(strings.TrimRight(line.String(), " "))
	}
}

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
