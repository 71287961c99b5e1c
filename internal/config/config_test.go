package config

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

const userFile = "~/.config/stile/config.toml"

// A machine is a scratch home with one project in it.
type machine struct {
	t   *testing.T
	sys paths.System
	ws  effect.Workspace
}

func newMachine(t *testing.T) machine {
	t.Helper()
	sys := fixture.Empty(t)
	return machine{t, sys, effect.Workspace{Roots: []string{sys.Home + "/project"}}}
}

func (m machine) put(path, text string) Config {
	m.t.Helper()
	if err := textfile.Replace(path, []byte(text)); err != nil {
		m.t.Fatal(err)
	}
	return Load(m.sys, m.ws)
}

func (m machine) user(text string) Config    { return m.put(m.sys.Config+"/config.toml", text) }
func (m machine) project(text string) Config { return m.put(m.ws.Root()+"/.stile.toml", text) }

func (m machine) trust() Config {
	m.t.Helper()
	if _, _, err := Trust(m.sys, m.ws); err != nil {
		m.t.Fatal(err)
	}
	return Load(m.sys, m.ws)
}

// outcome leaves out the layers and views, which cannot be compared.
func outcome(c Config) Config {
	c.layers, c.limits = nil, nil
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

type overrides = map[effect.Rule]effect.Action

// defaultsWith is the configuration of a file that changes only overrides.
func defaultsWith(changed overrides) Config {
	return Config{Settings: Settings{
		Override: changed, Risk: map[effect.Risk]effect.Action{}, Apps: map[string]App{},
		Ask: Ask{Via: ViaAuto, Expire: 5 * time.Minute, WebhookFormat: "ntfy"}, Sandbox: Sandbox{Confine: ConfineAll}, Retention: 90 * day,
		Judges: DefaultJudges(), Undo: Undo{MaxSize: 2 << 30, MaxAge: 14 * day},
	}}
}

func TestNoFileGivesTheDefaults(t *testing.T) {
	m := newMachine(t)
	equal(t, outcome(Load(m.sys, m.ws)), defaultsWith(overrides{}))
}

func TestEveryKeyInEveryEncoding(t *testing.T) {
	sample, err := os.ReadFile("testdata/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	plain := string(sample)
	crlf := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"plain": plain, "BOM": "\ufeff" + plain, "CRLF": crlf,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			equal(t, outcome(m.user(text)), Config{Settings: Settings{
				Override:      overrides{effect.OutsideRead: effect.Ask, effect.OutsideWrite: effect.Review, effect.GitPushBranch: effect.Review},
				OutsideExempt: []string{"read"},
				Judges:        DefaultJudges(),
				Undo:          Undo{MaxSize: 2 << 30, MaxAge: 14 * day},
				Paths: []PathRule{
					{Kind: PathAllow, Path: m.sys.Home + "/Documents/café", Own: true},
					{Kind: PathProtected, Path: "/srv/site", Own: true},
					{Kind: PathSecret, Path: m.sys.Home + "/.vault-token", Own: true},
					{Kind: PathDeny, Path: m.sys.Home + "/old", Reason: "The data moved.", Own: true},
				},
				Rules: []Rule{{
					Command: "pip install *", Action: effect.Deny, Reason: "This project uses uv.",
					Examples: []string{"cd api && pip install flask"}, Where: userFile + ":15",
				}},
				Tools:     []ToolRisk{{"mcp__notes__*", effect.Medium}},
				Risk:      map[effect.Risk]effect.Action{effect.Medium: effect.Ask},
				Apps:      map[string]App{"notes": {Write: true}},
				Ask:       Ask{Via: ViaQueue, Expire: 90 * time.Second, Desktop: true, Webhook: "https://example.com/hook", WebhookFormat: "slack"},
				Sandbox:   Sandbox{Confine: ConfineAll, Chosen: true, Network: true},
				Retention: 7 * day,
			}})
		})
	}
}

func TestOverrides(t *testing.T) {
	for text, want := range map[string]overrides{
		`preset = "balanced"`: {},
		`preset = "focused"`:  {effect.OutsideRead: effect.Ask},
		`preset = "jail"`:     {effect.OutsideWrite: effect.Deny, effect.UnresolvedPath: effect.Deny},
		"paths.outside_read = 'notify'\npreset = 'focused'":                    {effect.OutsideRead: effect.Notify},
		"[override]\ngit.push.branch = 'ask'":                                  {effect.GitPushBranch: effect.Ask},
		"override = {'net.send' = 'deny'}":                                     {effect.NetSend: effect.Deny},
		"override.'path.outside.read' = 'deny'\n[paths]\noutside_read = 'ask'": {effect.OutsideRead: effect.Deny},
	} {
		c := newMachine(t).user(text)
		expected := defaultsWith(want)
		expected.Jail = strings.Contains(text, "jail")
		equal(t, outcome(c), expected)
	}
}

func TestWhatIsSkippedIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\nprest = 'jail'":                       `:2: skipped: unknown key "prest" (nearest valid key: preset)`,
		"[paths]\n\nsecrets = ['~/a']":           `:3: skipped: unknown key "secrets" (nearest valid key: secret)`,
		"[[rules]]\ncommand = 'a'":               `:1: skipped: unknown key "rules" (nearest valid key: rule)`,
		"preset = 'jial'":                        `:1: skipped: preset cannot be "jial": use one of balanced, focused, jail`,
		"preset = true":                          `:1: skipped: preset must be text`,
		"paths = 3":                              `:1: skipped: paths must be a table`,
		"[paths]\nallow = [\n'notes']":           `:3: skipped: the path "notes" is relative`,
		"[paths]\nallow = ['~/*.txt']":           `:2: skipped: the path "~/*.txt" is a pattern`,
		"[paths]\nallow = ['$DATA/a']":           `:2: skipped: the path "$DATA/a" cannot be expanded`,
		"[paths]\nallow = ['']":                  `:2: skipped: the path "" is empty`,
		"[paths]\ntools = ['shell', 'wirte']":    `:2: skipped: tools cannot be "wirte"`,
		"[[paths.deny]]\nreason = 'a'":           `:1: skipped: a [[paths.deny]] table needs paths`,
		"[[rule]]\ncommand = 'a'":                `:1: skipped: a rule needs an action`,
		"[[rule]]\naction = 'deny'":              `:1: skipped: a rule needs exactly one of`,
		"[[rule]]\ntool = 'a'\naction = 'block'": `:3: skipped: "block" is not an action`,
		"[[rule]]\ntext = ' '\naction = 'deny'":  `:1: skipped: the rule's pattern is empty`,
		"[[rule]]\nregex = '('\naction = 'deny'": `:1: skipped: error parsing regexp`,
		"[[rule]]\ntext = 'a'\naction = 'allow'": `:1: skipped: a text rule can only tighten`,
		"[override]\n'git.push.brnch' = 'ask'":   `:2: skipped: unknown rule "git.push.brnch" (nearest valid key: git.push.branch)`,
		"[override]\n'secret.path' = 'allow'":    `:2: skipped: the rule secret.path cannot be overridden`,
		"[override]\n'config.broken' = 'allow'":  `:2: skipped: the rule config.broken cannot be overridden`,
		"[sandbox]\nconfine = 'most'":            `:2: skipped: confine cannot be "most"`,
		"[ask]\nvia = 'mail'":                    `:2: skipped: via cannot be "mail"`,
		"[ask]\nexpire = 'soon'":                 `:2: skipped: `,
		"[ask]\nwebhook = 'example.com/a'":       `:2: skipped: webhook must start with https://`,
		"[risk]\nlow = 'run'":                    `:2: skipped: "run" is not an action`,
		"[tools]\nsearch = 'tiny'":               `:2: skipped: search cannot be "tiny"`,
	} {
		c := newMachine(t).user(text)
		if len(c.Warnings) != 1 || !strings.HasPrefix(c.Warnings[0], userFile+want) {
			t.Errorf("%q: got the warnings %q, want %q", text, c.Warnings, want)
		}
		c.Warnings = nil
		equal(t, outcome(c), defaultsWith(overrides{}))
	}
}

func TestAnUnknownKeyVoidsOnlyARuleThatLoosens(t *testing.T) {
	c := newMachine(t).user(`
[[rule]]
command = "deploy *"
action = "allow"
only_in = "staging"

[[rule]]
command = "pip *"
action = "deny"
reson = "Use uv."`)
	equal(t, c.Rules, []Rule{{Command: "pip *", Action: effect.Deny, Where: userFile + ":7"}})
	equal(t, len(c.Warnings), 3)
}

func TestASkippedFlagOfAnAppStaysFalse(t *testing.T) {
	c := newMachine(t).user("apps.notes = {write = 'true', execute = 'true'}")
	equal(t, c.Apps, map[string]App{"notes": {}})
	equal(t, len(c.Warnings), 2)
}

func TestBrokenNamesTheLine(t *testing.T) {
	for text, line := range map[string]string{
		"preset = 'jail'\n[paths\n":               ":2: ",
		"preset = 'jail'\r\n\r\npreset = jail":    ":3: ",
		"preset = 'jail'\npreset = 'balanced'":    ":2: ",
		"[paths]\nallow = []\n[paths]":            ":3: ",
		"[paths]\nallow = [\"C:\\Users\\me\"]":    ":2: ",
		"rule = []\n[rule.a]":                     ":2: ",
		"rule = []\n[[rule]]\ncommand = 'a'":      ":2: ",
		"[paths]\nallow = ['/a']\nallow = ['/b']": ":3: ",
	} {
		c := newMachine(t).user(text)
		if !strings.HasPrefix(c.Broken, userFile+line) || len(c.Override)+len(c.Paths) > 0 {
			t.Errorf("%q: got %+v, want it broken at %s", text, c, line)
		}
	}
}

func TestAFileThatCannotBeReadIsBroken(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.sys.Config).Put("", "other")
	fixture.At(t, m.sys.Config).Link("moved.toml", "config.toml")
	equal(t, Load(m.sys, m.ws).Broken, userFile+": cannot be read: it is a link to nothing")
}

func TestAProjectNeedsTrustForItsPresentText(t *testing.T) {
	const loosening = "paths.allow = ['../shared']\noverride.'run.sudo' = 'allow'\n[[rule]]\ncommand = 'a *'\naction = 'allow'\n"
	m := newMachine(t)
	user := m.user("preset = 'jail'").Settings

	untrusted := m.project(loosening)
	equal(t, untrusted.Settings, user)
	equal(t, untrusted.InForce(effect.RunSudo), effect.Ask)
	equal(t, untrusted.Withheld(), []string{"set run.sudo to allow", "allow the path " + m.sys.Home + "/shared", `allow the command "a *"`})

	trusted := m.trust()
	equal(t, outcome(trusted), Config{Settings: untrusted.All(), Trusted: true})
	equal(t, trusted.Action(effect.OutsideWrite), effect.Deny)
	equal(t, trusted.Paths, []PathRule{{Kind: PathAllow, Path: m.sys.Home + "/shared"}})

	equal(t, m.project(loosening+"# changed").Settings, user)

	m.project(loosening)
	clone := m
	clone.ws.Roots = []string{m.sys.Home + "/clone"}
	equal(t, clone.project(loosening).Settings, user)

	if _, err := Distrust(m.sys, m.ws); err != nil {
		t.Fatal(err)
	}
	equal(t, Load(m.sys, m.ws).Settings, user)
}

func TestAnUntrustedProjectTightens(t *testing.T) {
	c := newMachine(t).project("preset = 'jail'")
	equal(t, c.InForce(effect.OutsideWrite), effect.Deny)
	equal(t, c.Withheld(), nil)
}

func TestScalarsOverrideAndListsAdd(t *testing.T) {
	m := newMachine(t)
	m.ws.Roots = append(m.ws.Roots, m.sys.Home+"/worktree")
	m.user("preset = 'jail'\npaths.secret = '~/a'\npaths.outside_read = 'allow'")
	m.project("preset = 'focused'\npaths.secret = ['keys/**']")
	c := m.trust()
	equal(t, c.Override, overrides{effect.OutsideRead: effect.Ask})
	var secrets []string
	for _, rule := range c.Paths {
		secrets = append(secrets, m.sys.Abbreviate(rule.Path))
	}
	if want := []string{"~/a", "~/project/keys", "~/worktree/keys"}; !slices.Equal(secrets, want) {
		t.Errorf("got %q, want %q", secrets, want)
	}
}

func TestABrokenProjectCannotBeTrusted(t *testing.T) {
	m := newMachine(t)
	broken := m.project("preset =").Broken
	if _, _, err := Trust(m.sys, m.ws); err == nil || err.Error() != broken {
		t.Errorf("got %v, want %s", err, broken)
	}
}
