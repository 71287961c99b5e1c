// Package procs looks at this machine's processes.
package procs

import "slices"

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

// Lineage returns a live process, its parent, and so on up.
func Lineage(pid int) (lineage []int) {
	for !slices.Contains(lineage, pid) {
		p, ok := lookUp(pid)
		if !ok {
			break
		}
		lineage, pid = append(lineage, pid), p.parent
	}
	return lineage
}

// Birth tells a live process from any other that has had its id. It is empty if there is none.
func Birth(pid int) string {
	p, _ := lookUp(pid)
	return p.birth
}

type process struct {
	parent int
	birth  string
}
