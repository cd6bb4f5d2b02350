package cmp

type Ordered interface{ ~int | ~float64 | ~string }

func Less[T Ordered](a, b T) bool { return a < b }

func Compare[T Ordered](a, b T) int {
	if a < b {
		return -1
	} else if a > b {
		return 1
	}
	return 0
}

func Or[T comparable](values ...T) (zero T) {
	for _, value := range values {
		if value != zero {
			return value
		}
	}
	return zero
}
