package lo

import (
	"maps"
	"slices"
)

func ToPtr[T any](value T) *T                         { return &value }
func Contains[T comparable](items []T, wanted T) bool { return slices.Contains(items, wanted) }
func Keys[K comparable, V any](entries map[K]V) []K   { return slices.Collect(maps.Keys(entries)) }
func Values[K comparable, V any](entries map[K]V) []V { return slices.Collect(maps.Values(entries)) }

func ToAnySlice[T any](items []T) []any {
	return Map(items, func(item T, _ int) any { return item })
}

func Ternary[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func Must[T any](value T, problem any, _ ...any) T {
	if problem != nil && problem != true {
		panic(problem)
	}
	return value
}

func Map[T, R any](items []T, change func(T, int) R) []R {
	changed := []R{}
	for at, item := range items {
		changed = append(changed, change(item, at))
	}
	return changed
}

func Filter[T any](items []T, keep func(T, int) bool) []T {
	kept := []T{}
	for at, item := range items {
		if keep(item, at) {
			kept = append(kept, item)
		}
	}
	return kept
}

func ForEach[T any](items []T, visit func(T, int)) {
	for at, item := range items {
		visit(item, at)
	}
}
