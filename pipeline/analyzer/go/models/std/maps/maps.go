package maps

import "models/host"

func Copy[K comparable, V any](target, source map[K]V) {
	for key, value := range source {
		target[key] = value
	}
}

func Clone[M ~map[K]V, K comparable, V any](source M) M {
	if host.IsUnknown(source) || source == nil {
		return source
	}
	target := make(M)
	Copy(target, source)
	return target
}

func DeleteFunc[K comparable, V any](entries map[K]V, test func(K, V) bool) {
	for key, value := range entries {
		if test(key, value) {
			delete(entries, key)
		}
	}
}

func Keys[K comparable, V any](entries map[K]V) func(func(K) bool) {
	return func(yield func(K) bool) {
		host.Shuffle(yield)
		for key := range entries {
			yield(key)
		}
	}
}

func Values[K comparable, V any](entries map[K]V) func(func(V) bool) {
	return func(yield func(V) bool) {
		host.Shuffle(yield)
		for _, value := range entries {
			yield(value)
		}
	}
}

func All[K comparable, V any](entries map[K]V) func(func(K, V) bool) {
	return func(yield func(K, V) bool) {
		host.Shuffle(yield)
		for key, value := range entries {
			yield(key, value)
		}
	}
}
