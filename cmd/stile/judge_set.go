package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/ui/actions"
)

func judgeSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set [KEY [VALUE]]",
		Short: "Change a judge's setting",
		Long: `Sets a key under [judge] in your configuration, and keeps the rest of the file as it is.
With no value it offers a menu. An empty value takes the key out.

  mode               off, llm, quick or quick-then-llm
  JUDGE.base_url     the server's API; JUDGE is llm or quick
  JUDGE.model
  JUDGE.api_key_env  the name of the variable that holds the key
  JUDGE.timeout      seconds, or a span such as 2500ms
  JUDGE.verdicts     allow-deny-defer, allow-defer or allow-deny
  JUDGE.on_error     defer or deny
  llm.api            openai, anthropic, or host: the agent's own model, with no server or key
  quick.api          systemone or host

Without JUDGE, a key belongs to the judge that has the last word.`,
		Example: "  stile judge set llm.base_url http://localhost:8080/v1\n  stile judge set llm.model\n  stile judge set mode llm",
	}
	return inPlace(cmd, func(p place, args []string) error {
		m := judgeMenu{actions.JudgeEditor{System: p.sys, Workspace: p.workspace()}, bufio.NewScanner(os.Stdin)}
		switch len(args) {
		case 2:
			return m.save(actions.JudgeKey(m.Judges(), args[0]), args[1])
		case 1:
			return m.edit(cmd.Context(), actions.JudgeKey(m.Judges(), args[0]))
		}
		return m.browse(cmd.Context())
	})
}

// A judgeMenu changes settings by numbered lists.
type judgeMenu struct {
	actions.JudgeEditor
	typed *bufio.Scanner
}

func (m judgeMenu) browse(ctx context.Context) error {
	for {
		key := m.pick(m.Settings(), "Change which? (Enter to finish)")
		if key == "" {
			return nil
		}
		if err := m.edit(ctx, actions.JudgeKey(m.Judges(), key)); err != nil {
			warn(err.Error())
		}
		fmt.Println()
	}
}

func (m judgeMenu) edit(ctx context.Context, key string) error {
	if err := config.CheckJudgeKey(key); err != nil {
		return err
	}
	choices, err := m.Choices(ctx, key)
	if err != nil {
		warn("the server's models cannot be listed: " + err.Error())
	}
	var rows [][]string
	settings := m.Settings()
	for _, choice := range choices {
		rows = append(rows, []string{choice, ""})
		if slices.ContainsFunc(settings, func(row []string) bool { return row[0] == key && row[1] == choice }) {
			rows[len(rows)-1][1] = "(current)"
		}
	}
	if value := m.pick(rows, key+" (Enter to leave it):"); value != "" {
		return m.save(key, value)
	}
	return nil
}

// pick returns the first cell of the row whose number is typed, or else what is typed.
func (m judgeMenu) pick(rows [][]string, prompt string) string {
	numbered := make([][]string, len(rows))
	for i, row := range rows {
		numbered[i] = append([]string{fmt.Sprintf("%3d", i+1)}, row...)
	}
	printTable(numbered, -1)
	for {
		fmt.Print(prompt, " ")
		if !m.typed.Scan() {
			fmt.Println()
			return ""
		}
		answer := strings.TrimSpace(m.typed.Text())
		switch number, err := strconv.Atoi(answer); {
		case err != nil || len(rows) == 0:
			return answer
		case 1 <= number && number <= len(rows):
			return rows[number-1][0]
		}
	}
}

func (m judgeMenu) save(key, value string) error { return show(m.Set(hosts.All(), key, value)) }
