package orderedmap

import (
	"slices"

	"models/host"
)

type Pair[K comparable, V any] struct {
	Key   K
	Value V
	owner *OrderedMap[K, V]
}

type OrderedMap[K comparable, V any] struct {
	pairs map[K]*Pair[K, V]
}

func New[K comparable, V any](...any) *OrderedMap[K, V] {
	return &OrderedMap[K, V]{pairs: map[K]*Pair[K, V]{}}
}

func (m *OrderedMap[K, V]) Len() int                  { return len(m.pairs) }
func (m *OrderedMap[K, V]) GetPair(key K) *Pair[K, V] { return m.pairs[key] }
func (m *OrderedMap[K, V]) Load(key K) (V, bool)      { return m.Get(key) }
func (m *OrderedMap[K, V]) Oldest() *Pair[K, V]       { return m.at(0) }
func (m *OrderedMap[K, V]) Delete(key K)              { delete(m.pairs, key) }
func (m *OrderedMap[K, V]) Set(key K, value V)        { m.pairs[key] = &Pair[K, V]{key, value, m} }

func (m *OrderedMap[K, V]) Value(key K) V {
	value, _ := m.Get(key)
	return value
}

func (m *OrderedMap[K, V]) Get(key K) (zero V, ok bool) {
	if pair, ok := m.pairs[key]; ok {
		return pair.Value, true
	}
	return zero, false
}

func (m *OrderedMap[K, V]) at(position int) *Pair[K, V] {
	if pairs := host.Ordered(m.pairs); position < len(pairs) {
		return pairs[position]
	}
	return nil
}

func (p *Pair[K, V]) Next() *Pair[K, V] {
	return p.owner.at(slices.Index(host.Ordered(p.owner.pairs), p.owner.pairs[p.Key]) + 1)
}

func (m *OrderedMap[K, V]) FromOldest() func(func(K, V) bool) {
	return func(yield func(K, V) bool) {
		for _, pair := range host.Ordered(m.pairs) {
			yield(pair.Key, pair.Value)
		}
	}
}

func (m *OrderedMap[K, V]) Wire() any {
	entries := map[K]V{}
	for key, pair := range m.pairs {
		entries[key] = pair.Value
	}
	return entries
}

func (m *OrderedMap[K, V]) FromWire(tree any) error {
	var entries map[K]V
	host.Decode(tree, &entries)
	m.pairs = map[K]*Pair[K, V]{}
	for key, value := range entries {
		m.Set(key, value)
	}
	return nil
}
