package share

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestThePageHoldsTheTreeAsText(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	show := &cobra.Command{Use: "show ID", Short: "Show one", Long: "Reads\n.env, or C:\\x…\n\n  a  table", Example: "  stile undo show 'a-b'", Run: run}
	show.Flags().IntP("limit", "n", 20, "the last `N`")
	show.Flags().Bool("private", false, "")
	show.Flag("private").Hidden = true
	undo := &cobra.Command{Use: "undo", Short: "Bring back", GroupID: "contain"}
	undo.AddCommand(show, &cobra.Command{Use: "private", Hidden: true, Run: run})
	root := &cobra.Command{Use: "stile", Short: "A guard", Version: "v1.2.3"}
	root.AddGroup(&cobra.Group{ID: "contain", Title: "Contain:"})
	root.AddCommand(undo)

	got := manPage(root, time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC))
	for _, want := range []string{".TH STILE 1 2026-01-31", ".SH VERSION\nv1.2.3\n", `
.SH CONTAIN
.SS stile undo
Bring back.
.SS stile undo show ID
Show one.
.PP
Reads
\&.env, or C:\ex\[u2026]
.PP
.EX
  a  table
.EE
.PP
.EX
  \-n, \-\-limit N   the last N (default 20)
.EE
.PP
.EX
  stile undo show \(aqa\-b\(aq
.EE
.SH OTHER COMMANDS
`} {
		if !strings.Contains(got, want) {
			t.Errorf("the page lacks %s\nIt is:\n%s", want, got)
		}
	}
}
