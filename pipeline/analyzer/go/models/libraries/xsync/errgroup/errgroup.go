package errgroup

import (
	"context"
	"sync"

	"models/host"
)

type Group struct {
	running sync.WaitGroup
	err     error
}

func WithContext(ctx context.Context) (*Group, context.Context) { return &Group{}, ctx }

func (g *Group) SetLimit(int) {}

func (g *Group) Go(run func() error) {
	g.running.Add(1)
	go func() {
		if err := host.Vital(run); err != nil && g.err == nil {
			g.err = err
		}
		g.running.Done()
	}()
}

func (g *Group) Wait() error {
	if g.err == nil {
		g.running.Wait()
	}
	return g.err
}
