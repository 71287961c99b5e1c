package shell

// The prices of work. A byte of text costs 1.
const (
	Step = 1024 // a command, on one route
	Item = 128  // a word, a variable, a name on the disk
	// Glance is a look at something that is already at hand.
	Glance = 8
)

// MaxSteps is all the work that one call may take, with its scripts and tasks.
const MaxSteps = 30_000

// Budget counts that work, which bounds both time and memory. Once it is spent
// the rest of the call goes unseen, which its owner must report.
type Budget struct{ used int }

// Spend reports whether the budget covers the price.
func (b *Budget) Spend(price int) bool {
	b.used = min(b.used+price, MaxSteps*Step)
	return !b.Spent()
}

// Spent reports whether nothing is left.
func (b *Budget) Spent() bool { return b.used == MaxSteps*Step }
