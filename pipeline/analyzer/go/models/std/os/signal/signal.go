package signal

import (
	"context"

	"models/host"
)

func Notify(channel any, _ ...any) { host.Silence(channel) }
func Stop(any)                     {}

func NotifyContext(parent context.Context, _ ...any) (context.Context, func()) {
	return parent, func() {}
}
