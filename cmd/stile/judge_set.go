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
	"github.com/stile/stile/internal/settle/judge"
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
		Args:    cobra.MaximumNArgs(2),
	}
	return inPlace(cmd, func(p place, args []string) error {
		m := judgeMenu{p, bufio.NewScanner(os.Stdin)}
		switch len(args) {
		case 2:
			return m.save(m.inFull(args[0]), args[1])
		case 1:
			return m.edit(cmd.Context(), m.inFull(args[0]))
		}
		return m.browse(cmd.Context())
	})
}

// A judgeMenu changes settings by numbered lists.
type judgeMenu struct {
	place
	typed *bufio.Scanner
}

func (m judgeMenu) settings() config.Judges { return config.Load(m.sys, m.workspace()).Judges }

func (m judgeMenu) inFull(key string) string {
	key = strings.ReplaceAll(key, "-", "_")
	switch {
	case !slices.Contains([]string{"model", "base_url", "api", "api_key_env", "api_key_command", "timeout", "verdicts", "on_error"}, key):
		return key
	case m.settings().Mode == config.JudgeQuick:
		return "quick." + key
	}
	return "llm." + key
}

// rows returns the keys that the menu offers, each with its value.
func (m judgeMenu) rows() [][]string {
	settings := m.settings()
	rows := [][]string{{"mode", string(settings.Mode)}}
	for _, j := range []config.Judge{settings.LLM, settings.Quick} {
		for _, row := range [][2]string{
			{"api", string(j.API)}, {"base_url", j.BaseURL}, {"api_key_env", j.KeyEnv}, {"model", j.Model},
			{"timeout", j.Timeout.String()}, {"verdicts", string(j.Verdicts)}, {"on_error", onError(j)},
		} {
			rows = append(rows, []string{j.Name + "." + row[0], row[1]})
		}
	}
	return rows
}

func (m judgeMenu) browse(ctx context.Context) error {
	for {
		key := m.pick(m.rows(), "Change which? (Enter to finish)")
		if key == "" {
			return nil
		}
		if err := m.edit(ctx, m.inFull(key)); err != nil {
			warn(err.Error())
		}
		fmt.Println()
	}
}

func (m judgeMenu) edit(ctx context.Context, key string) error {
	if err := config.CheckJudgeKey(key); err != nil {
		return err
	}
	var rows [][]string
	settings := m.rows()
	for _, choice := range m.choices(ctx, key) {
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

// owner returns the judge that a key belongs to.
func (m judgeMenu) owner(key string) config.Judge {
	if strings.HasPrefix(key, "quick.") {
		return m.settings().Quick
	}
	return m.settings().LLM
}

func (m judgeMenu) choices(ctx context.Context, key string) []string {
	j := judge.Judge{Judge: m.owner(key), System: m.sys}
	if !strings.HasSuffix(key, ".model") || j.BaseURL == "" || j.API == config.Host {
		return config.JudgeChoices(key)
	}
	models, err := j.Models(ctx)
	if err != nil {
		warn("the server's models cannot be listed: " + err.Error())
	}
	return models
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

func (m judgeMenu) save(key, value string) error {
	file, err := config.SetJudges(m.sys, config.JudgeChange{Key: key, Value: value})
	if err != nil {
		return err
	}
	say("Saved judge.%s in %s.", key, m.sys.Abbreviate(file))
	if config.Shadows(m.sys, m.workspace(), key) {
		warn("this project's .stile.toml sets judge." + key + " itself, and its value holds here")
	}
	if lending := hosts.LendingTo(m.sys, m.owner(key)); lending != nil && strings.HasSuffix(key, ".api") {
		say("Its model is %s.", lending)
	} else if lending != nil && strings.HasSuffix(key, ".base_url") && value != "" {
		warn("that server is not used while the judge's api is host")
	}
	if overruled := m.settings().Overruled(); overruled != "" {
		warn(overruled)
	}
	return nil
}
