// Package pflag models spf13/pflag, and stands behind the other models of command lines.
package pflag

import (
	"fmt"
	"models/support/fault"
	"os"
	"strings"

	"models/host"
	"models/support/settings"
)

const (
	ContinueOnError = iota
	ExitOnError
	PanicOnError
)

var (
	CommandLine = NewFlagSet("", ExitOnError)
	ErrHelp     = fault.New("help requested")
)

func Parse()                   { _ = CommandLine.Parse(os.Args[1:]) }
func Args() []string           { return CommandLine.Args() }
func Lookup(name string) *Flag { return CommandLine.Lookup(name) }

type NormalizedName string

type Value interface {
	String() string
	Set(text string) error
}

type Flag struct {
	Name, Shorthand, Usage, NoOptDefVal string

	Value           Value
	Changed, Hidden bool
	IsRequired      bool
}

// Current gives the flag's typed value.
func (f *Flag) Current() any {
	if own, ok := f.Value.(variable); ok {
		return host.Load(own.pointer)
	}
	return f.Value.String()
}

type variable struct{ pointer any }

func (v variable) String() string        { return fmt.Sprint(host.Load(v.pointer)) }
func (v variable) Set(text string) error { return settings.Set(v.pointer, text) }

type callback func(string) error

func (c callback) String() string        { return "" }
func (c callback) Set(text string) error { return c(text) }

type FlagSet struct {
	Usage     func()
	SortFlags bool

	flags      map[string]*Flag
	rest       []string
	handling   int
	isParsed   bool
	stopsEarly bool
}

func NewFlagSet(_ string, handling int) *FlagSet {
	return &FlagSet{flags: map[string]*Flag{}, handling: handling, Usage: func() {}}
}

func define[T any](s *FlagSet, pointer *T, name, short string, value T) *T {
	*pointer = value
	s.Bind(pointer, name, short)
	return pointer
}

func get[T any](s *FlagSet, name string) (zero T, err error) {
	if flag := s.Lookup(name); flag != nil {
		return host.As[T](flag.Current()), nil
	}
	// A flag of a type without a model is not known to be defined.
	return host.Unknown[T](host.Unmodelled, "the flag "+name+" is not modelled"), nil
}

// Bind defines a flag that is stored through a pointer.
func (s *FlagSet) Bind(pointer any, name, short string) { s.VarP(variable{pointer}, name, short, "") }

func (s *FlagSet) Var(value Value, name, _ string)             { s.VarP(value, name, "", "") }
func (s *FlagSet) Func(name, _ string, set func(string) error) { s.Var(callback(set), name, "") }

func (s *FlagSet) VarP(value Value, name, short, _ string) {
	s.AddFlag(&Flag{Name: name, Shorthand: short, Value: value})
}

func (s *FlagSet) AddFlag(flag *Flag) {
	if s.flags == nil {
		s.flags = map[string]*Flag{}
	}
	if s.flags[flag.Name] == nil {
		s.flags[flag.Name] = flag
	}
}

func (s *FlagSet) AddFlagSet(other *FlagSet)   { other.VisitAll(s.AddFlag) }
func (s *FlagSet) AddGoFlagSet(other *FlagSet) { other.VisitAll(s.AddFlag) }
func (s *FlagSet) Lookup(name string) *Flag    { return s.flags[name] }
func (s *FlagSet) Changed(name string) bool    { return s.flags[name] != nil && s.flags[name].Changed }
func (s *FlagSet) Args() []string              { return s.rest }
func (s *FlagSet) NArg() int                   { return len(s.rest) }
func (s *FlagSet) Parsed() bool                { return s.isParsed }
func (s *FlagSet) SetInterspersed(allow bool)  { s.stopsEarly = !allow }
func (s *FlagSet) MarkHidden(string) error     { return nil }

func (s *FlagSet) MarkDeprecated(_, _ string) error { return nil }

func (s *FlagSet) Arg(at int) string {
	if at < len(s.rest) {
		return s.rest[at]
	}
	return ""
}

func (s *FlagSet) NFlag() (count int) {
	s.Visit(func(*Flag) { count++ })
	return count
}

func (s *FlagSet) VisitAll(visit func(*Flag)) {
	for _, flag := range host.Ordered(s.flags) {
		visit(flag)
	}
}

func (s *FlagSet) Visit(visit func(*Flag)) {
	for _, flag := range host.Ordered(s.flags) {
		if flag.Changed {
			visit(flag)
		}
	}
}

func (s *FlagSet) Set(name, text string) error {
	flag := s.flags[name]
	if flag == nil {
		return fault.New("there is no such flag")
	}
	flag.Changed = true
	return flag.Value.Set(text)
}

func (s *FlagSet) Parse(words []string) error {
	s.isParsed = true
	s.VisitAll(func(flag *Flag) {
		if own, ok := flag.Value.(variable); ok {
			settings.Suggest(flag.Name, host.Load(own.pointer))
		}
	})
	err := s.read(words)
	if err != nil && s.handling != ContinueOnError {
		host.Exit(2)
	}
	return err
}

func (s *FlagSet) read(words []string) error {
	s.rest = []string{}
	for at := 0; at < len(words); at++ {
		if !strings.HasPrefix(words[at], "-") || (s.stopsEarly && len(s.rest) > 0) {
			s.rest = append(s.rest, words[at])
			continue
		}
		name, text, hasText := strings.Cut(strings.TrimLeft(words[at], "-"), "=")
		s.VisitAll(func(flag *Flag) {
			if flag.Shorthand == name {
				name = flag.Name
			}
		})
		if flag := s.flags[name]; flag != nil && !hasText {
			if _, isSwitch := flag.Current().(bool); isSwitch {
				text = "true"
			} else if at++; at < len(words) {
				text = words[at]
			}
		}
		if err := s.Set(name, text); err != nil {
			return err
		}
	}
	return nil
}
