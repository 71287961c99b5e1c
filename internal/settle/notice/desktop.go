package notice

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/stile/stile/internal/sys/display"
)

func (m message) show(ctx context.Context) error {
	words := m.desktopCommand(runtime.GOOS)
	if words == nil {
		return errors.New("this system has none: use a webhook")
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	if complaint := strings.TrimSpace(string(output)); err != nil && complaint != "" {
		return fmt.Errorf("%s: %s", words[0], display.Clip(complaint, maxLine))
	}
	return err
}

// desktopCommand passes the message only as arguments, never as part of a script.
func (m message) desktopCommand(system string) []string {
	switch system {
	case "windows":
		return nil
	case "darwin":
		return []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", "--", m.title, m.body}
	}
	// notify-send reads backslash escapes in the body.
	return []string{"notify-send", "--app-name=stile", "--", m.title, strings.ReplaceAll(escapeMarkup(m.body), `\`, `\\`)}
}
