package catalog

import "sync"

// A memo keeps what has been worked out. The zero value is empty, and it is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu    sync.RWMutex
	known map[K]V
}

// get keeps only what work reports as worth it. Work may call get.
func (m *memo[K, V]) get(key K, work func() (value V, keep bool)) V {
	m.mu.RLock()
	value, known := m.known[key]
	m.mu.RUnlock()
	if known {
		return value
	}
	value, keep := work()
	if keep {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.known == nil {
			m.known = map[K]V{}
		}
		m.known[key] = value
	}
	return value
}
