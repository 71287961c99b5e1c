package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
)

func modeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mode [NAME]",
		Short: "Show or set the mode of a workspace or a session",
		Long: `Shows or sets the mode of this workspace, or of one session, whose own mode wins.

  normal      the policy as configured
  read-only   reads, searches and web lookups run; changes are refused
  plan        read-only until you approve the session's plan
  voice       for spoken requests: everything but reads asks
  bypass      for throwaway machines: review and ask become allow; denials hold`,
		Example:   "  stile mode plan\n  stile mode --session 5f1c9a3e-0d7b-4c55-9d2e-7a1b8c6e4f20 normal",
		ValidArgs: texts(effect.Modes()),
	}
	asJSON := jsonFlag(cmd)
	cmd.Flags().String("session", "", "the session with this `ID`, as \"stile log --json\" shows it")
	return inPlace(cmd, func(p place, args []string) error {
		if len(args) == 1 {
			if err := session.CheckMode(effect.Mode(args[0])); err != nil {
				return usageError{err}
			}
		}
		s, err := p.session(cmd)
		if err == nil && len(args) == 1 {
			err = s.SetMode(effect.Mode(args[0]))
		}
		if err != nil {
			return err
		}
		mode, err := s.Mode()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(map[string]effect.Mode{"mode": mode})
		}
		say("%s", mode)
		return nil
	})
}
