package policy_test

import (
	"testing"

	"github.com/stile/stile/internal/effect"
)

const declaredRisks = `[tools]
"mcp__*" = "high"
"mcp__*__low" = "low"
"mcp__*__medium" = "medium"
"mcp__*__critical" = "critical"
`

func TestDeclaredRisk(t *testing.T) {
	m := newMachine(t)
	m.configure(declaredRisks + `
[apps]
open = {write = true, execute = true}
shut = {write = false}`)
	m.expect(`
		allow   tool.risk  mcp__any__low
		notify  tool.risk  mcp__any__medium
		ask     tool.risk  mcp__any__high
		deny    tool.risk  mcp__any__critical
		allow   tool.risk  mcp__open__low
		notify  tool.risk  mcp__open__medium
		ask     tool.risk  mcp__open__high
		ask     tool.risk  mcp__open__critical
		allow   tool.risk  mcp__shut__low
		ask     tool.risk  mcp__shut__medium
		deny    tool.risk  mcp__shut__high
		deny    tool.risk  mcp__shut__critical`)
	m.configure(declaredRisks + "Read = \"medium\"\nBash = \"low\"\n[risk]\nmedium = \"ask\"\ncritical = \"ask\"")
	m.expect(`
		ask     tool.risk     mcp__any__medium
		ask     tool.risk     mcp__any__critical
		ask     tool.risk     Read README.md
		review  unknown.code  frobnicate`)
}

func TestUntrustedProjectCannotDeclareAToolHarmless(t *testing.T) {
	m := newMachine(t)
	m.Put(declaredRisks, "project/.stile.toml")
	m.expect(`
		review  unknown.tool  mcp__any__low
		deny    tool.risk     mcp__any__critical`)
}

func TestVoiceMode(t *testing.T) {
	m := newMachine(t)
	m.configure(declaredRisks)
	m.mode = effect.Voice
	m.expect(`
		allow  path.read    cat README.md 2>/dev/null
		allow  tool.risk    mcp__any__low
		ask    mode.voice   mcp__any__medium
		ask    mode.voice   Write a.txt
		ask    mode.voice   go test ./...
		deny   secret.path  Read ~/.ssh/id_rsa`)
}
