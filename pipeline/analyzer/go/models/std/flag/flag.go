// Package flag is pflag, which takes one dash or two, but for the order of arguments.
package flag

import (
	"os"
	"time"

	"models/libraries/pflag"
)

type (
	FlagSet = pflag.FlagSet
	Flag    = pflag.Flag
	Value   = pflag.Value
)

const (
	ContinueOnError = iota
	ExitOnError
	PanicOnError
)

var (
	CommandLine = NewFlagSet("", ExitOnError)
	ErrHelp     = pflag.ErrHelp
	Usage       = func() {}
)

func NewFlagSet(name string, handling int) *FlagSet {
	set := pflag.NewFlagSet(name, handling)
	set.SetInterspersed(false)
	return set
}

func Parse()                                      { _ = CommandLine.Parse(os.Args[1:]) }
func Parsed() bool                                { return CommandLine.Parsed() }
func Args() []string                              { return CommandLine.Args() }
func Arg(at int) string                           { return CommandLine.Arg(at) }
func NArg() int                                   { return CommandLine.NArg() }
func NFlag() int                                  { return CommandLine.NFlag() }
func Lookup(name string) *Flag                    { return CommandLine.Lookup(name) }
func Set(name, text string) error                 { return CommandLine.Set(name, text) }
func Visit(visit func(*Flag))                     { CommandLine.Visit(visit) }
func VisitAll(visit func(*Flag))                  { CommandLine.VisitAll(visit) }
func Var(v Value, name, _ string)                 { CommandLine.Var(v, name, "") }
func Func(name, _ string, set func(string) error) { CommandLine.Func(name, "", set) }

func String(name string, value string, usage string) *string {
	return CommandLine.String(name, value, usage)
}
func StringVar(p *string, name string, value string, usage string) {
	CommandLine.StringVar(p, name, value, usage)
}

func Bool(name string, value bool, usage string) *bool { return CommandLine.Bool(name, value, usage) }
func BoolVar(p *bool, name string, value bool, usage string) {
	CommandLine.BoolVar(p, name, value, usage)
}

func Int(name string, value int, usage string) *int       { return CommandLine.Int(name, value, usage) }
func IntVar(p *int, name string, value int, usage string) { CommandLine.IntVar(p, name, value, usage) }

func Int64(name string, value int64, usage string) *int64 {
	return CommandLine.Int64(name, value, usage)
}
func Int64Var(p *int64, name string, value int64, usage string) {
	CommandLine.Int64Var(p, name, value, usage)
}

func Uint(name string, value uint, usage string) *uint { return CommandLine.Uint(name, value, usage) }
func UintVar(p *uint, name string, value uint, usage string) {
	CommandLine.UintVar(p, name, value, usage)
}

func Uint64(name string, value uint64, usage string) *uint64 {
	return CommandLine.Uint64(name, value, usage)
}
func Uint64Var(p *uint64, name string, value uint64, usage string) {
	CommandLine.Uint64Var(p, name, value, usage)
}

func Float64(name string, value float64, usage string) *float64 {
	return CommandLine.Float64(name, value, usage)
}
func Float64Var(p *float64, name string, value float64, usage string) {
	CommandLine.Float64Var(p, name, value, usage)
}

func Duration(name string, value time.Duration, usage string) *time.Duration {
	return CommandLine.Duration(name, value, usage)
}
func DurationVar(p *time.Duration, name string, value time.Duration, usage string) {
	CommandLine.DurationVar(p, name, value, usage)
}
