package config

// Sandbox says what runs confined.
type Sandbox struct {
	Confine Confine
	// Network leaves unknown code this machine's network.
	Network bool
}

// Confine is how much runs confined.
type Confine string

// The choices, from the least confined to the most.
const (
	ConfineOff     Confine = "off"
	ConfineUnknown Confine = "unknown"
	ConfineAll     Confine = "all" // the project's own tools too
)

func (r *reader) readSandbox(table *node) {
	for _, n := range r.fields(table, "confine", "network") {
		if n.key == "network" {
			network, ok := r.flag(n)
			r.set("sandbox.network", ok, func(s *Settings) { s.Sandbox.Network = network })
			continue
		}
		confine, ok := r.choice(n, string(ConfineUnknown), string(ConfineAll), string(ConfineOff))
		r.set("sandbox.confine", ok, func(s *Settings) { s.Sandbox.Confine = Confine(confine) })
	}
}
