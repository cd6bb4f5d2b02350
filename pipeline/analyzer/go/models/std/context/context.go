// Package context has contexts that are never cancelled: start-up is not interrupted.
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
	parent     Context
	key, value any
}

func (l *layer) Done() <-chan struct{} { return nil }
func (l *layer) Err() error            { return nil }

func (l *layer) Value(key any) any {
	if l.parent == nil {
		return nil
	} else if l.key == key {
		return l.value
	}
	return l.parent.Value(key)
}

func Background() Context                              { return &layer{} }
func TODO() Context                                    { return &layer{} }
func WithValue(parent Context, key, value any) Context { return &layer{parent, key, value} }
func WithoutCancel(parent Context) Context             { return parent }

func WithCancel(parent Context) (Context, CancelFunc)          { return parent, func() {} }
func WithCancelCause(parent Context) (Context, func(error))    { return parent, func(error) {} }
func WithTimeout(parent Context, _ any) (Context, CancelFunc)  { return parent, func() {} }
func WithDeadline(parent Context, _ any) (Context, CancelFunc) { return parent, func() {} }
