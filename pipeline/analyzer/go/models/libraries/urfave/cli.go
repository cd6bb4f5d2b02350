// Package cli models urfave/cli 1, 2 and 3, in which an app, a command and a context are all Command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"models/support/fault"
	"os"
	"slices"
	"strings"
	"time"

	"models/host"
	"models/libraries/pflag"
	"models/support/settings"
)

var takesContext = host.Since("urfave", "v3.0.0")

type (
	App     = Command
	Context = Command

	StringFlag      = typedFlag[string]
	PathFlag        = typedFlag[string]
	BoolFlag        = typedFlag[bool]
	IntFlag         = typedFlag[int]
	Int64Flag       = typedFlag[int64]
	UintFlag        = typedFlag[uint]
	Float64Flag     = typedFlag[float64]
	FloatFlag       = typedFlag[float64]
	DurationFlag    = typedFlag[time.Duration]
	StringSliceFlag = typedFlag[[]string]
)

func NewApp() *App                            { return &App{} }
func EnvVars(names ...string) []string        { return names }
func NewStringSlice(items ...string) []string { return items }
func Exit(message any, _ int) error           { return errors.New(fmt.Sprint(message)) }

type Flag interface{ define(*pflag.FlagSet) error }

type typedFlag[T any] struct {
	Name, EnvVar              string
	Aliases, EnvVars, Sources []string

	Value       T
	Destination *T
	Required    bool
}

func (f typedFlag[T]) define(set *pflag.FlagSet) error {
	target := f.Destination
	if target == nil {
		target = new(T)
	}
	*target = f.Value
	name := strings.Split(f.Name, ",")[0]
	set.Bind(target, name, "")
	set.Lookup(name).IsRequired = f.Required
	for _, variable := range slices.Concat(f.EnvVars, f.Sources, settings.List(f.EnvVar)) {
		if text := os.Getenv(variable); text != "" {
			return set.Set(name, text)
		}
	}
	return nil
}

type Command struct {
	Name, Usage, Version, DefaultCommand string

	Aliases               []string
	Flags                 []Flag
	Commands, Subcommands []*Command
	Before, Action        func(...any) any
	Context               context.Context
	App                   *App

	parent *Command
	set    pflag.FlagSet
}

func (c *Command) RunContext(ctx context.Context, words []string) error {
	return c.start(ctx, words[1:])
}

func (c *Command) Run(first any, rest ...[]string) error {
	if takesContext {
		return c.start(host.As[context.Context](first), rest[0][1:])
	}
	return c.start(context.Background(), host.As[[]string](first)[1:])
}

func (c *Command) start(ctx context.Context, words []string) error {
	c.Context, c.App = ctx, c.Root()
	children := slices.Concat(c.Commands, c.Subcommands)
	c.set.SetInterspersed(len(children) == 0)
	for _, flag := range c.Flags {
		if !host.IsUnknown(flag) {
			if err := flag.define(&c.set); err != nil {
				return err
			}
		}
	}
	if c.parent != nil {
		c.set.AddFlagSet(&c.parent.set)
	}
	if err := c.set.Parse(words); err != nil {
		return err
	}
	if c.Before != nil && takesContext {
		next, err := host.As[func(context.Context, *Command) (context.Context, error)](c.Before)(ctx, c)
		if err != nil {
			return err
		} else if next != nil {
			c.Context = next
		}
	} else if c.Before != nil {
		if err := c.call(c.Before); err != nil {
			return err
		}
	}
	rest := c.set.Args()
	if len(rest) == 0 && c.DefaultCommand != "" {
		rest = []string{c.DefaultCommand}
	}
	for _, child := range children {
		if len(rest) > 0 && (rest[0] == child.Name || slices.Contains(child.Aliases, rest[0])) {
			child.parent = c
			return child.start(c.Context, rest[1:])
		}
	}
	for _, child := range children {
		host.Suggest(child.Name)
	}
	var missing error
	c.set.VisitAll(func(flag *pflag.Flag) {
		if flag.IsRequired && !flag.Changed && missing == nil {
			missing = fault.New("the flag --" + flag.Name + " is required")
		}
	})
	if missing != nil || c.Action == nil {
		return missing
	}
	return c.call(c.Action)
}

func (c *Command) call(action any) error {
	if takesContext {
		return host.As[func(context.Context, *Command) error](action)(c.Context, c)
	}
	return host.As[func(*Command) error](action)(c)
}

func (c *Command) Root() *Command {
	if c.parent == nil {
		return c
	}
	return c.parent.Root()
}

func value[T any](c *Command, name string) T {
	if flag := c.set.Lookup(name); flag != nil {
		return host.As[T](flag.Current())
	}
	return host.Unknown[T](host.Unmodelled, "the flag "+name+" is not modelled")
}

func (c *Command) IsSet(name string) bool             { return c.set.Changed(name) }
func (c *Command) String(name string) string          { return value[string](c, name) }
func (c *Command) Path(name string) string            { return value[string](c, name) }
func (c *Command) Bool(name string) bool              { return value[bool](c, name) }
func (c *Command) Int(name string) int                { return value[int](c, name) }
func (c *Command) Int64(name string) int64            { return value[int64](c, name) }
func (c *Command) Uint(name string) uint              { return value[uint](c, name) }
func (c *Command) Float64(name string) float64        { return value[float64](c, name) }
func (c *Command) Duration(name string) time.Duration { return value[time.Duration](c, name) }
func (c *Command) StringSlice(name string) []string   { return value[[]string](c, name) }
func (c *Command) NArg() int                          { return c.set.NArg() }
func (c *Command) Args() Args                         { return c.set.Args() }

type Args []string

func (a Args) Slice() []string { return a }
func (a Args) Len() int        { return len(a) }
func (a Args) Present() bool   { return len(a) > 0 }
func (a Args) First() string   { return a.Get(0) }

func (a Args) Get(at int) string {
	if at < len(a) {
		return a[at]
	}
	return ""
}
