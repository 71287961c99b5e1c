package launch

// The flags of "stile run" that say what a program is confined to.
const (
	ReadOnlyFlag    = "read-only"
	JailFlag        = "jail"
	NetworkFlag     = "network"
	RegistriesFlag  = "registries"
	ServicesFlag    = "services"
	SignalsFlag     = "signals"
	SignalsOnlyFlag = "signals-only"
	GrantFlag       = "grant"
	KeepFlag        = "keep"
	ClientFlag      = "client"
	WeakFlag        = "weak"
)
