//go:build e2e

package e2e

import "testing"

func TestPiPanelMakesAGrant(t *testing.T) {
	p := piClient().guarded(t).piInTerminal(piBash("echo 1 > ../outside/one.txt"), piBash("echo 2 > ../outside/two.txt"))
	p.enter(prompt)
	p.panel("How long an approval holds [Once]", "A grant would let the agent make and change files in")
	p.press("Down", "Right")
	p.sees("‹Grant for this session›")
	p.press("Enter")
	p.sees(" done ")
	p.wantFiles(true, "outside/one.txt", "outside/two.txt")

	p.enter("/stile allow last")
	p.sees("Granted path ~/outside.")
	p.quit()
}
