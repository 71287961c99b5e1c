package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// filterFlags gives cmd the flags that pick entries of the audit.
func filterFlags(cmd *cobra.Command) *store.Filter {
	f, flags := &store.Filter{}, cmd.Flags()
	flags.StringVar(&f.Text, "search", "", "only if the command, path, rule or reason holds each of the `WORDS`, in any case")
	flags.StringVar(&f.Session, "session", "", "only from the session with this `ID`")
	flags.Func("project", "only if the call started in or under `DIR`", func(dir string) (err error) {
		dir, err = filepath.Abs(dir)
		f.Project = filepath.ToSlash(dir)
		return err
	})
	flags.StringVar(&f.Host, "host", "", "only from the agent with this `NAME`, such as claude")
	flags.StringVar(&f.Tool, "tool", "", "only for the tool with this `NAME`, such as Bash")
	flags.StringVar((*string)(&f.Rule), "rule", "", "only under the rule with this `ID`")
	choiceFlag(cmd, "decision", &f.Permission, store.PermissionAllow, store.PermissionDeny, store.PermissionAsk, store.PermissionApprove)
	choiceFlag(cmd, "by", &f.DecidedBy, effect.ByRule, effect.ByMemory, effect.BySandbox, effect.ByJudge, effect.ByPerson)
	choiceFlag(cmd, "risk", &f.Risk, effect.Low, effect.Medium, effect.High, effect.Critical)
	choiceFlag(cmd, "result", &f.Result, store.ResultSuccess, store.ResultFailure, store.ResultDenied, store.ResultCancelled, store.ResultApproved)
	timeFlag(cmd, "since", &f.Since, "only from this `TIME` on: 2h or 7d ago, a date, or a date and time")
	timeFlag(cmd, "until", &f.Until, "only from before this `TIME`")
	return f
}

func choiceFlag[T ~string](cmd *cobra.Command, name string, value *T, choices ...T) {
	words := texts(choices)
	last := len(words) - 1
	list := strings.Join(words[:last], ", ") + " or " + words[last]
	cmd.Flags().Func(name, "only one `KIND`: "+list, func(text string) error {
		*value = T(text)
		if !slices.Contains(choices, *value) {
			return fmt.Errorf("use %s", list)
		}
		return nil
	})
}

func timeFlag(cmd *cobra.Command, name string, value *time.Time, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if ago, err := config.ParseDuration(text); err == nil {
			*value = time.Now().Add(-ago)
			return nil
		}
		for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", time.RFC3339} {
			if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				*value = at
				return nil
			}
		}
		return errors.New(`use a span such as 2h or 7d, a date such as 2026-01-31, or a time such as "2026-01-31 14:00"`)
	})
}
