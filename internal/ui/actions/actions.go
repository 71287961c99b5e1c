// Package actions holds what the user can ask of stile both on the command line and
// inside an agent. An action prints nothing: it returns the text for its caller to show.
package actions

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/sys/display"
)

// Output is what an action has to show. The front end makes it safe for its screen.
type Output struct {
	Lines, Warnings []string
	// Failed says that the action did less than was asked, as the warnings explain.
	Failed bool
}

func (o *Output) say(format string, values ...any) {
	o.Lines = append(o.Lines, fmt.Sprintf(format, values...))
}

func (o *Output) warn(message string) { o.Warnings = append(o.Warnings, message) }

func (o *Output) table(rows [][]string) { o.Lines = append(o.Lines, Table(rows, nil)...) }

// Table lines up rows of equal length, and makes their cells safe for a terminal. decorate, if not nil, may colour a cell.
func Table(rows [][]string, decorate func(column int, cell string) string) (lines []string) {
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
			if decorate != nil {
				cell = decorate(i, cell)
			}
			line.WriteString(cell + padding)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

// Counted returns a number with its noun, in the plural where needed.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Abridge returns the first few lines, and says how many more there are.
func Abridge(lines []string) []string {
	const most = 10
	if len(lines) <= most+1 {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
}
