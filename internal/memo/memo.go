// Package memo keeps the results of functions whose answers never change.
package memo

import "sync"

// Table never forgets, so its keys must be few. Goroutines may share it, and the zero value is ready.
type Table[K comparable, V any] struct {
	mutex sync.RWMutex
	known map[K]V
}

// Get returns the value of a key, which it works out on first use. A nil table works it out every time.
func (t *Table[K, V]) Get(key K, work func() V) V {
	if t == nil {
		return work()
	}
	t.mutex.RLock()
	value, known := t.known[key]
	t.mutex.RUnlock()
	if known {
		return value
	}
	value = work() // which may ask for other keys
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.known == nil {
		t.known = map[K]V{}
	}
	t.known[key] = value
	return value
}
