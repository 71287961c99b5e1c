package config

import "strings"

func (r *reader) readAsk(table *node) {
	for _, n := range r.fields(table, "via", "expire", "desktop", "webhook", "webhook_format") {
		switch key := "ask." + n.key; n.key {
		case "via":
			via, ok := r.choice(n, string(ViaAuto), string(ViaQueue), string(ViaDeny))
			r.set(key, ok, func(s *Settings) { s.Ask.Via = Via(via) })
		case "expire":
			expire, ok := r.duration(n)
			r.set(key, ok, func(s *Settings) { s.Ask.Expire = expire })
		case "desktop":
			desktop, ok := r.flag(n)
			r.set(key, ok, func(s *Settings) { s.Ask.Desktop = desktop })
		case "webhook":
			address, ok := r.address(n)
			r.set(key, ok, func(s *Settings) { s.Ask.Webhook = address })
		case "webhook_format":
			format, ok := r.choice(n, "ntfy", "slack")
			r.set(key, ok, func(s *Settings) { s.Ask.WebhookFormat = format })
		}
	}
}

// address keeps a bad one out of the warning, since it may hold a secret.
func (r *reader) address(n *node) (string, bool) {
	text, ok := r.text(n)
	if ok && text != "" && !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
		r.skip(n, n.key+" must start with https:// or http://")
		return "", false
	}
	return text, ok
}

func (r *reader) readAudit(table *node) {
	for _, n := range r.fields(table, "retention") {
		retention, ok := r.duration(n)
		r.set("audit.retention", ok, func(s *Settings) { s.Retention = retention })
	}
}
