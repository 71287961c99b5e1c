package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

func maskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mask [PRINTER...]",
		Short:   "Mask the secrets in the file that is this command's output",
		Example: "  stile mask git >>output.txt",
		Hidden:  true,
	}
	id := cmd.Flags().String("session", "", "use the workspace of the agent's session `ID`")
	return inPlace(cmd, func(p place, printers []string) error {
		file, err := textfile.OpenRegular("/dev/stdout", os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()                      //nolint:errcheck // only read
		s, _ := session.Peek(p.sys, *id, p.dir) // it has a workspace all the same
		output, err := io.ReadAll(file)
		masked := s.Masker(cmd.Context(), printers...).Mask(string(output))
		if err != nil || masked == string(output) {
			return err
		}
		_, seekErr := os.Stdout.Seek(0, io.SeekStart)
		truncateErr := os.Stdout.Truncate(0)
		_, err = os.Stdout.WriteString(masked)
		return errors.Join(seekErr, truncateErr, err)
	})
}
