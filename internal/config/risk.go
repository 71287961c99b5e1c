package config

import "github.com/stile/stile/internal/effect"

func risks() []string {
	return []string{string(effect.Low), string(effect.Medium), string(effect.High), string(effect.Critical)}
}

func (r *reader) readToolRisks(table *node) {
	for _, n := range r.entries(table) {
		risk, ok := r.choice(n, risks()...)
		r.set("tools."+n.key, ok, func(s *Settings) { s.Tools = append(s.Tools, ToolRisk{n.key, effect.Risk(risk)}) })
	}
}

func (r *reader) readRiskActions(table *node) {
	for _, n := range r.fields(table, risks()...) {
		action, ok := r.action(n)
		r.set("risk."+n.key, ok, func(s *Settings) { s.Risk[effect.Risk(n.key)] = action })
	}
}

// readApps leaves a flag that it cannot read false, which is the stricter value.
func (r *reader) readApps(table *node) {
	for _, entry := range r.entries(table) {
		var app App
		for _, n := range r.fields(entry, "write", "execute") {
			if value, _ := r.flag(n); n.key == "write" {
				app.Write = value
			} else {
				app.Execute = value
			}
		}
		r.set("apps."+entry.key, true, func(s *Settings) { s.Apps[entry.key] = app })
	}
}
