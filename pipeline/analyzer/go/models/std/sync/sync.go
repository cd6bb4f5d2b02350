package sync

import "models/host"

type Mutex struct{}

func (*Mutex) Lock()         {}
func (*Mutex) Unlock()       {}
func (*Mutex) TryLock() bool { return true }

type RWMutex struct{ Mutex }

func (*RWMutex) RLock()   {}
func (*RWMutex) RUnlock() {}

type WaitGroup struct{ running int }

func (w *WaitGroup) Add(count int) { w.running += count }

func (w *WaitGroup) Done() {
	w.running--
	host.Release(w)
}

func (w *WaitGroup) Go(run func()) {
	w.running++
	go func() {
		run()
		w.Done()
	}()
}

func (w *WaitGroup) Wait() {
	if host.IsUnknown(w.running) || w.running > 0 {
		host.Wait()
	}
	host.Acquire(w)
}

type Once struct{ isDone bool }

func (o *Once) Do(run func()) {
	if !o.isDone {
		o.isDone = true
		run()
		host.Release(o)
	}
	host.Acquire(o)
}

func OnceFunc(run func()) func() {
	var once Once
	return func() { once.Do(run) }
}

func OnceValue[T any](run func() T) func() T {
	var once Once
	var value T
	return func() T {
		once.Do(func() { value = run() })
		return value
	}
}

func OnceValues[A, B any](run func() (A, B)) func() (A, B) {
	var once Once
	var a A
	var b B
	return func() (A, B) {
		once.Do(func() { a, b = run() })
		return a, b
	}
}

type Pool struct{ New func() any }

func (p *Pool) Put(any) {}

func (p *Pool) Get() any {
	if p.New == nil {
		return nil
	}
	return p.New()
}

type Map struct{ entries map[any]any }

func (m *Map) Delete(key any) { delete(m.entries, key) }

func (m *Map) Load(key any) (any, bool) {
	value, ok := m.entries[key]
	return value, ok
}

func (m *Map) Store(key, value any) {
	if m.entries == nil {
		m.entries = map[any]any{}
	}
	m.entries[key] = value
}

func (m *Map) LoadOrStore(key, value any) (any, bool) {
	if known, ok := m.entries[key]; ok {
		return known, true
	}
	m.Store(key, value)
	return value, false
}

func (m *Map) Range(visit func(key, value any) bool) {
	for key, value := range m.entries {
		if !visit(key, value) {
			return
		}
	}
}
