// Package run models oklog/run.
package run

type Group struct{ actors []func() error }

func (g *Group) Add(execute func() error, _ ...any) { g.actors = append(g.actors, execute) }

// Run starts the actors, and returns when one of them does.
func (g *Group) Run() error {
	results := make(chan error, len(g.actors))
	for _, actor := range g.actors {
		go func() { results <- actor() }()
	}
	return <-results
}
