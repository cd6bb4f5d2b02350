package slices

import (
	"cmp"
	"sort"

	"models/host"
)

func Contains[E comparable](items []E, wanted E) bool {
	return ContainsFunc(items, func(item E) bool { return item == wanted })
}
func ContainsFunc[E any](items []E, test func(E) bool) bool {
	for _, item := range items {
		if test(item) {
			return true
		}
	}
	return false
}

func Index[E comparable](items []E, wanted E) int {
	for at, item := range items {
		if item == wanted {
			return at
		}
	}
	return -1
}

func IndexFunc[E any](items []E, test func(E) bool) int {
	for at, item := range items {
		if test(item) {
			return at
		}
	}
	return -1
}

func Equal[E comparable](a, b []E) bool {
	if len(a) != len(b) {
		return false
	}
	for at := 0; at < len(a); at++ {
		if a[at] != b[at] {
			return false
		}
	}
	return true
}

func Min[E cmp.Ordered](items []E) E { return extreme(items, func(a, b E) E { return min(a, b) }) }
func Max[E cmp.Ordered](items []E) E { return extreme(items, func(a, b E) E { return max(a, b) }) }

func extreme[E any](items []E, pick func(a, b E) E) E {
	best := items[0]
	for _, item := range items {
		best = pick(best, item)
	}
	return best
}

func BinarySearch[E cmp.Ordered](items []E, wanted E) (int, bool) {
	at := sort.Search(len(items), func(at int) bool { return items[at] >= wanted })
	return at, at < len(items) && items[at] == wanted
}

func Clone[S ~[]E, E any](items S) S {
	if items == nil {
		return items
	}
	return append(items[:0], items...)
}

func Clip[S ~[]E, E any](items S) S        { return host.Clip(items) }
func Grow[S ~[]E, E any](items S, _ int) S { return items }

func Concat[S ~[]E, E any](parts ...S) (whole S) {
	for _, part := range parts {
		whole = append(whole, part...)
	}
	return whole
}

func Insert[S ~[]E, E any](items S, at int, added ...E) S { return Replace(items, at, at, added...) }
func Delete[S ~[]E, E any](items S, from, to int) S       { return Replace(items, from, to) }

func Replace[S ~[]E, E any](items S, from, to int, added ...E) S {
	return host.Rewrite(items, append(append(items[:from], added...), items[to:]...))
}

func DeleteFunc[S ~[]E, E any](items S, test func(E) bool) S {
	kept := items[:0]
	for at := range items {
		if !test(items[at]) {
			kept = append(kept, items[at])
		}
	}
	return host.Rewrite(items, kept)
}

func Compact[S ~[]E, E comparable](items S) S {
	kept := items[:0]
	var last any
	for _, item := range items {
		if any(item) != last {
			kept, last = append(kept, item), item
		}
	}
	return host.Rewrite(items, kept)
}

func Reverse[E any](items []E) { host.Reverse(items) }

func Sort[E cmp.Ordered](items []E) { host.Sort(items, nil) }

func SortStableFunc[E any](items []E, compare func(a, b E) int) {
	host.SortStable(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}

func SortFunc[E any](items []E, compare func(a, b E) int) {
	host.Sort(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}

func Collect[E any](sequence func(func(E) bool)) []E { return AppendSeq([]E(nil), sequence) }

func AppendSeq[S ~[]E, E any](items S, sequence func(func(E) bool)) S {
	for item := range sequence {
		items = append(items, item)
	}
	return items
}

func Sorted[E cmp.Ordered](sequence func(func(E) bool)) []E {
	items := Collect(sequence)
	Sort(items)
	return items
}

func SortedFunc[E any](sequence func(func(E) bool), compare func(a, b E) int) []E {
	items := Collect(sequence)
	SortFunc(items, compare)
	return items
}

func Values[E any](items []E) func(func(E) bool) {
	return func(yield func(E) bool) {
		for _, item := range items {
			yield(item)
		}
	}
}

func All[E any](items []E) func(func(int, E) bool) {
	return func(yield func(int, E) bool) {
		for at, item := range items {
			yield(at, item)
		}
	}
}

func Backward[E any](items []E) func(func(int, E) bool) {
	return func(yield func(int, E) bool) {
		for at := len(items) - 1; at >= 0; at-- {
			yield(at, items[at])
		}
	}
}
