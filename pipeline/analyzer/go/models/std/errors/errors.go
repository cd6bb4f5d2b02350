package errors

import "models/host"

var ErrUnsupported error = &text{"unsupported operation"}

type text struct{ message string }

func (t *text) Error() string { return t.message }

func New(message string) error {
	host.Say(message)
	return &text{message}
}

type joined struct{ parts []error }

func (j *joined) Unwrap() []error { return j.parts }

func (j *joined) Error() string {
	var lines []string
	for _, part := range j.parts {
		lines = append(lines, part.Error())
	}
	return host.Join(lines, "\n")
}

func Join(all ...error) error {
	var parts []error
	for _, err := range all {
		if err != nil {
			parts = append(parts, err)
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return &joined{parts}
}

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		// Methods are matched by name, so this may be the Unwrap that gives several.
		inner := wrapper.Unwrap()
		if _, isList := any(inner).([]error); host.IsUnknown(inner) || !isList {
			return inner
		}
	}
	return nil
}

func search(err error, test func(error) bool) bool {
	if host.IsUnknown(err) {
		return host.Like[bool](err)
	}
	if err == nil {
		return false
	}
	if test(err) {
		return true
	}
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		inner := any(wrapper.Unwrap())
		several, isList := inner.([]error)
		if host.IsUnknown(inner) || !isList {
			return search(host.As[error](inner), test)
		}
		for _, part := range several {
			if search(part, test) {
				return true
			}
		}
	}
	return false
}

func Is(err, target error) bool {
	return search(err, func(err error) bool {
		if matcher, ok := err.(interface{ Is(error) bool }); ok && matcher.Is(target) {
			return true
		}
		// The sentinel of a library without a model is none of the errors that were made here.
		return !host.IsUnknown(target) && err == target
	})
}

func As(err error, target any) bool {
	host.Forget(target, err)
	wanted := host.Parts(host.TypeOf(target))[0]
	return search(err, func(err error) bool {
		// A variable that holds nil does not say of what type.
		if host.Load(target) == nil {
			host.Store(target, err)
			return host.Unknown[bool](host.Unmodelled, "the type that errors.As looks for is not known")
		}
		if host.TypeOf(err) != wanted {
			return false
		}
		host.Store(target, err)
		return true
	})
}

func AsType[E error](err error) (found E, ok bool) {
	ok = search(err, func(err error) bool {
		found, ok = err.(E)
		return ok
	})
	return found, ok
}
