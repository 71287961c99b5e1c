package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/settle/notice"
)

func noticeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "notice",
		Short:   "Send a test notice to your desktop and your webhook",
		Example: "  stile notice",
	}
	courier := cmd.Flags().Bool("courier", false, "send the notice that a hook hands over on standard input")
	cmd.Flags().Lookup("courier").Hidden = true
	return inPlace(cmd, func(p place, _ []string) error {
		if *courier {
			return notice.Deliver(cmd.Context(), os.Stdin)
		}
		cfg := p.config()
		switch {
		case cfg.Broken != "":
			return exitFailed
		case !notice.Wanted(cfg.Ask):
			return errors.New("notices are off: set desktop or webhook under [ask] in " + p.sys.Abbreviate(p.sys.Config) + "/config.toml")
		}
		_, err := notice.Notice{Title: "stile: a test", Lines: []string{"Notices reach you here."}}.Send(cmd.Context(), cfg.Ask)
		if err == nil {
			say("The notice was sent.")
		}
		return err
	})
}
