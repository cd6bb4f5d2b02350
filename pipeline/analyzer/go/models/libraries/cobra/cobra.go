package cobra

import (
	"context"
	"models/support/fault"
	"os"
	"slices"
	"strings"

	"models/host"
	"models/libraries/pflag"
)

var initializers []func()

func OnInitialize(more ...func()) { initializers = append(initializers, more...) }

func CheckErr(problem any) {
	if problem != nil {
		host.Exit(1)
	}
}

type PositionalArgs func(*Command, []string) error

func RangeArgs(least, most int) PositionalArgs {
	return func(_ *Command, words []string) error {
		if len(words) < least || len(words) > most {
			return fault.New("the command has the wrong number of arguments")
		}
		return nil
	}
}

const unlimited = 1 << 30

var NoArgs, ArbitraryArgs = RangeArgs(0, 0), RangeArgs(0, unlimited)

func ExactArgs(count int) PositionalArgs    { return RangeArgs(count, count) }
func MinimumNArgs(count int) PositionalArgs { return RangeArgs(count, unlimited) }
func MaximumNArgs(count int) PositionalArgs { return RangeArgs(0, count) }

type Command struct {
	Use, Short, Long, Version string

	Aliases            []string
	Args               PositionalArgs
	Hidden             bool
	DisableFlagParsing bool
	CompletionOptions  struct{}

	PersistentPreRun, PreRun, Run    func(*Command, []string)
	PersistentPreRunE, PreRunE, RunE func(*Command, []string) error

	parent           *Command
	children         []*Command
	own, inheritable pflag.FlagSet
	context          context.Context
	words            *[]string
}

func (c *Command) Flags() *pflag.FlagSet           { return &c.own }
func (c *Command) LocalFlags() *pflag.FlagSet      { return &c.own }
func (c *Command) PersistentFlags() *pflag.FlagSet { return &c.inheritable }
func (c *Command) Parent() *Command                { return c.parent }
func (c *Command) HasParent() bool                 { return c.parent != nil }
func (c *Command) Commands() []*Command            { return c.children }
func (c *Command) Context() context.Context        { return c.context }
func (c *Command) SetContext(ctx context.Context)  { c.context = ctx }
func (c *Command) SetArgs(words []string)          { c.words = &words }
func (c *Command) Name() string                    { return strings.Split(c.Use, " ")[0] }
func (c *Command) Help() error                     { return nil }
func (c *Command) Usage() error                    { return nil }

func (c *Command) Root() *Command {
	if c.parent == nil {
		return c
	}
	return c.parent.Root()
}

func (c *Command) Flag(name string) *pflag.Flag {
	if flag := c.own.Lookup(name); flag != nil {
		return flag
	} else if flag := c.inheritable.Lookup(name); flag != nil || c.parent == nil {
		return flag
	}
	return c.parent.Flag(name)
}

func (c *Command) MarkPersistentFlagRequired(name string) error { return c.MarkFlagRequired(name) }

func (c *Command) MarkFlagRequired(name string) error {
	if flag := c.Flag(name); flag != nil {
		flag.IsRequired = true
	}
	return nil
}

func (c *Command) AddCommand(children ...*Command) {
	for _, child := range children {
		if !host.IsUnknown(child) {
			child.parent = c
			c.children = append(c.children, child)
		}
	}
}

func (c *Command) ExecuteContext(ctx context.Context) error {
	c.context = ctx
	return c.Execute()
}

func (c *Command) ExecuteC() (*Command, error) { return c, c.Execute() }

func (c *Command) Execute() error {
	root, words := c.Root(), os.Args[1:]
	if root.context == nil {
		root.context = context.Background()
	}
	if root.words != nil {
		words = *root.words
	}
	return root.dispatch(words)
}

func (c *Command) dispatch(words []string) error {
	for _, child := range c.children {
		for at, word := range words {
			if word == child.Name() || slices.Contains(child.Aliases, word) {
				child.context = c.context
				return child.dispatch(slices.Delete(slices.Clone(words), at, at+1))
			}
		}
	}
	for _, child := range c.children {
		host.Suggest(child.Name())
	}
	for owner := c; owner != nil; owner = owner.parent {
		c.own.AddFlagSet(&owner.inheritable)
	}
	c.own.AddFlagSet(pflag.CommandLine)
	if c.Run == nil && c.RunE == nil {
		return nil
	}
	if !c.DisableFlagParsing {
		if err := c.own.Parse(words); err != nil {
			return err
		}
		words = c.own.Args()
	}
	return c.run(words)
}

func (c *Command) run(words []string) error {
	for _, initialize := range initializers {
		initialize()
	}
	if c.Args == nil && c.parent == nil && len(c.children) > 0 && len(words) > 0 {
		return fault.New("there is no such command")
	}
	if err := c.step(nil, c.Args, words); err != nil {
		return err
	}
	owner := c
	for owner.parent != nil && owner.PersistentPreRun == nil && owner.PersistentPreRunE == nil {
		owner = owner.parent
	}
	if err := c.step(owner.PersistentPreRun, owner.PersistentPreRunE, words); err != nil {
		return err
	}
	if err := c.step(c.PreRun, c.PreRunE, words); err != nil {
		return err
	}
	var missing error
	c.own.VisitAll(func(flag *pflag.Flag) {
		if flag.IsRequired && !flag.Changed && missing == nil {
			missing = fault.New("the flag --" + flag.Name + " is required")
		}
	})
	if missing != nil {
		return missing
	}
	return c.step(c.Run, c.RunE, words)
}

func (c *Command) step(plain func(*Command, []string), failing func(*Command, []string) error, words []string) error {
	if failing != nil {
		return failing(c, words)
	} else if plain != nil {
		// A function without results ends the program by returning early.
		return host.As[func(*Command, []string) error](plain)(c, words)
	}
	return nil
}
