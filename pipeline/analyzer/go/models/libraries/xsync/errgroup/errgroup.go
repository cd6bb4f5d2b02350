package errgroup

import (
	"context"
	"sync"
)

type Group struct {
	running sync.WaitGroup
	// errors has the first one first.
	errors chan error
}

func WithContext(ctx context.Context) (*Group, context.Context) { return &Group{}, ctx }

func (g *Group) SetLimit(int) {}

func (g *Group) Go(run func() error) {
	if g.errors == nil {
		g.errors = make(chan error)
	}
	g.running.Add(1)
	go func() {
		if err := run(); err != nil {
			g.errors <- err
		}
		g.running.Done()
	}()
}

func (g *Group) Wait() error {
	g.running.Wait()
	select {
	case err := <-g.errors:
		return err
	default:
		return nil
	}
}
