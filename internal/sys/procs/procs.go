// Package procs looks at this machine's processes.
package procs

// Descendants returns the processes that pid has started, directly or not, and that have not been adopted by another.
func Descendants(pid int) []int {
	children := map[int][]int{}
	for child, parent := range parents() {
		children[parent] = append(children[parent], child)
	}
	family := []int{pid}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
		delete(children, family[i]) // the table is not read at one instant, so it may hold a cycle
	}
	return family[1:]
}
