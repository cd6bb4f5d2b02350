package atomic

type cell[T comparable] struct{ held T }

func (c *cell[T]) Load() T       { return c.held }
func (c *cell[T]) Store(value T) { c.held = value }

func (c *cell[T]) Swap(value T) (old T) {
	old, c.held = c.held, value
	return old
}

func (c *cell[T]) CompareAndSwap(old, value T) bool {
	if c.held != old {
		return false
	}
	c.held = value
	return true
}

type counter[T int32 | int64 | uint32 | uint64] struct{ cell[T] }

func (c *counter[T]) Add(step T) T {
	c.held += step
	return c.held
}

type (
	Bool           struct{ cell[bool] }
	Value          struct{ cell[any] }
	Pointer[T any] struct{ cell[*T] }
	Int32          struct{ counter[int32] }
	Int64          struct{ counter[int64] }
	Uint32         struct{ counter[uint32] }
	Uint64         struct{ counter[uint64] }
)
