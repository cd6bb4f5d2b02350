package signal

import "context"

func Notify(...any) {}
func Stop(any)      {}

func NotifyContext(parent context.Context, _ ...any) (context.Context, func()) {
	return parent, func() {}
}
