package ptr

func To[T any](value T) *T { return &value }

func Deref[T any](pointer *T, otherwise T) T {
	if pointer == nil {
		return otherwise
	}
	return *pointer
}
