package effect

import "testing"

func TestReasons(t *testing.T) {
	cause := Cause{When: "cd a fails", Commands: []string{"make clean", "rm -r b"}, Would: "remove work", Object: " (b)", Advice: "Commit it."}
	const caused = "If cd a fails, `make clean` → `rm -r b` would remove work (b). Commit it. [loss.bulk]"
	for want, r := range map[string]Reason{
		caused: {},
		`The user denied this, saying: "no". It cannot be undone. ` + caused: {Notes: []Note{{Kind: NotUndoable}, {Kind: Denied, Detail: "no"}}},
		"dana approved this.": {Notes: []Note{{Kind: JudgeObjects}, {Kind: Approved, Who: "dana"}}},
		"The user denied this. The agent's plan needs approval before it changes anything. [loss.bulk]": {Notes: []Note{{Kind: PlanPending}, {Kind: Denied}}},
		// A rule of the user's has no words of its own, and must still make a whole sentence.
		"It runs confined, and `stile undo` can take it back. [loss.bulk] It would also do what a rule of the user's watches for. [user.rule]": {
			Notes: []Note{{Kind: Confined}}, Also: &Verdict{Rule: UserRule},
		},
	} {
		r.Rule, r.Cause = LossBulk, cause
		if got := r.String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
