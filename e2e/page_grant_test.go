//go:build e2e

package e2e

import "testing"

func TestAGrantFromTheTeamsPageHoldsOnItsMachineUntilThePolicyAsks(t *testing.T) {
	s := newSite(t)
	m := s.enrol("laptop", s.url)
	page := openBrowser(t, s.url+"/#token="+s.approver)
	const first = "echo 1 > ../outside/first"
	wait := m.hook("first", "default", first)
	page.awaitCards(first)
	page.sees(".card .offer", "every agent in project on laptop")
	page.choose(".card select", "grant project")
	page.click(".card .approve")
	if verdict, reason := wait(); verdict != "allow" {
		t.Fatalf("got %s: %s", verdict, reason)
	}
	m.wantVerdict("default", "echo 2 > ../outside/second", "allow", "")
	s.await("/api/audit?q=grant+path&agent=laptop", "entries.#.action", `["tool.execute","grant.create"]`)

	s.setPolicy(`paths.outside_write = "ask"`)
	m.stile("sync")
	const held = "echo 3 > ../outside/third"
	wait = m.hook("third", "default", held)
	s.await("/api/approvals", "data.#.grants", "[]")
	page.awaitCards(held)
	page.click(".card:not(.settled) button.deny")
	if verdict, reason := wait(); verdict != "deny" {
		t.Errorf("under the policy, got %s: %s", verdict, reason)
	}
}
