package sort

import "models/host"

func Strings(items []string)   { host.Sort(items, nil) }
func Ints(items []int)         { host.Sort(items, nil) }
func Float64s(items []float64) { host.Sort(items, nil) }

func Slice(items any, less func(i, j int) bool)       { host.Sort(items, less) }
func SliceStable(items any, less func(i, j int) bool) { host.SortStable(items, less) }

type Interface interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func Sort(data Interface) { Stable(data) }

func Stable(data Interface) {
	for next := range data.Len() {
		for at := next; at > 0 && data.Less(at, at-1); at-- {
			data.Swap(at, at-1)
		}
	}
}

type reversed struct{ Interface }

func (r reversed) Less(i, j int) bool  { return r.Interface.Less(j, i) }
func Reverse(data Interface) Interface { return reversed{data} }

type StringSlice []string

func (s StringSlice) Len() int           { return len(s) }
func (s StringSlice) Less(i, j int) bool { return s[i] < s[j] }
func (s StringSlice) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s StringSlice) Sort()              { Strings(s) }

type IntSlice []int

func (s IntSlice) Len() int           { return len(s) }
func (s IntSlice) Less(i, j int) bool { return s[i] < s[j] }
func (s IntSlice) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s IntSlice) Sort()              { Ints(s) }

func Search(count int, holds func(int) bool) int {
	if host.IsUnknown(count) {
		return host.Like[int](count)
	}
	low, high := 0, count
	for low < high {
		middle := (low + high) / 2
		if answer := holds(middle); host.IsUnknown(answer) {
			return host.Like[int](answer)
		} else if answer {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func SearchStrings(items []string, wanted string) int {
	return Search(len(items), func(at int) bool { return items[at] >= wanted })
}
