package shell

// The costs of work. A byte of text costs 1.
const (
	CostStep = 1024 // a command, on one route
	CostItem = 128  // a word, a variable, a name on the disk
	// CostLookup is for a value that is already in memory.
	CostLookup = 8
)

// MaxSteps is all the work that one call may take, with its scripts and tasks.
const MaxSteps = 30_000

// Budget counts that work, which bounds both time and memory. Once it is spent
// the rest of the call goes unseen, which its owner must report.
type Budget struct{ used int }

// Spend reports whether the budget covers the price.
func (b *Budget) Spend(cost int) bool {
	b.used = min(b.used+cost, MaxSteps*CostStep)
	return !b.Spent()
}

// Spent reports whether nothing is left.
func (b *Budget) Spent() bool { return b.used == MaxSteps*CostStep }
