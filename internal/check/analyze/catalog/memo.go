package catalog

import "sync"

// A cache keeps computed values. The zero value is empty, and it is safe for concurrent use.
type cache[K comparable, V any] struct {
	mu    sync.RWMutex
	known map[K]V
}

// get returns the value for key. On a miss it calls work, which may call get, and stores the result if
// keep is set.
func (m *cache[K, V]) get(key K, work func() (value V, keep bool)) V {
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
