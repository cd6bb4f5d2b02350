// Package context has contexts whose time is never up: start-up is not interrupted.
package context

import "errors"

var (
	Canceled         = errors.New("context canceled")
	DeadlineExceeded = errors.New("context deadline exceeded")
)

type CancelFunc func()

type Context interface {
	Done() <-chan struct{}
	Err() error
	Value(key any) any
}

type layer struct {
	parent      Context
	key, value  any
	isCancelled bool
	// isDetached says that the parent gives only its values.
	isDetached bool
}

func (l *layer) Done() <-chan struct{} {
	if l.Err() == nil {
		return nil
	}
	done := make(chan struct{})
	close(done)
	return done
}

func (l *layer) Err() error {
	if l.isCancelled {
		return Canceled
	} else if l.parent == nil || l.isDetached {
		return nil
	}
	return l.parent.Err()
}

func (l *layer) Value(key any) any {
	if l.parent == nil {
		return nil
	} else if l.key == key {
		return l.value
	}
	return l.parent.Value(key)
}

func Background() Context { return &layer{} }
func TODO() Context       { return &layer{} }
func WithValue(parent Context, key, value any) Context {
	return &layer{parent: parent, key: key, value: value}
}
func WithoutCancel(parent Context) Context { return &layer{parent: parent, isDetached: true} }

func WithCancel(parent Context) (Context, CancelFunc) {
	own := &layer{parent: parent}
	return own, func() { own.isCancelled = true }
}

func WithCancelCause(parent Context) (Context, func(error)) {
	own, cancel := WithCancel(parent)
	return own, func(error) { cancel() }
}

func WithTimeout(parent Context, _ any) (Context, CancelFunc)  { return WithCancel(parent) }
func WithDeadline(parent Context, _ any) (Context, CancelFunc) { return WithCancel(parent) }
