// Package kingpin models alecthomas/kingpin's flags and one level of commands.
package kingpin

import (
	"models/support/fault"
	"os"
	"slices"
	"time"

	"models/host"
	"models/libraries/pflag"
)

// Application also stands for a command.
type Application struct {
	HelpFlag *FlagClause

	name      string
	flags     []*FlagClause
	commands  []*Application
	isDefault bool
}

type CmdClause = Application

var (
	CommandLine = New("", "")

	Flag, Command, Version, HelpFlag = CommandLine.Flag, CommandLine.Command, CommandLine.Version, CommandLine.HelpFlag
)

func New(name, _ string) *Application { return &Application{name: name, HelpFlag: &FlagClause{}} }
func Parse() string                   { return MustParse(CommandLine.Parse(os.Args[1:])) }

func MustParse(command string, err error) string {
	if err != nil {
		host.Exit(1)
	}
	return command
}

func (a *Application) Version(string) *Application  { return a }
func (a *Application) UsageWriter(any) *Application { return a }
func (a *Application) FullCommand() string          { return a.name }

func (a *Application) Default() *Application {
	a.isDefault = true
	return a
}

func (a *Application) Flag(name, _ string) *FlagClause {
	a.flags = append(a.flags, &FlagClause{name: name})
	return a.flags[len(a.flags)-1]
}

func (a *Application) Command(name, help string) *Application {
	a.commands = append(a.commands, New(name, help))
	return a.commands[len(a.commands)-1]
}

func (a *Application) Parse(words []string) (string, error) {
	chosen, set := &Application{}, &pflag.FlagSet{}
	for _, command := range a.commands {
		if host.Suggest(command.name); slices.Contains(words, command.name) || (command.isDefault && chosen.name == "") {
			chosen = command
		}
	}
	flags := slices.DeleteFunc(slices.Concat(a.flags, chosen.flags), func(flag *FlagClause) bool { return flag.target == nil })
	for _, flag := range flags {
		set.Bind(flag.target, flag.name, "")
		text := host.Join(flag.presets, ",")
		if flag.variable != "" && os.Getenv(flag.variable) != "" {
			text = os.Getenv(flag.variable)
		}
		if text != "" {
			if err := set.Set(flag.name, text); err != nil {
				return "", err
			}
		}
	}
	if err := set.Parse(words); err != nil {
		return "", err
	}
	for _, flag := range flags {
		if flag.isRequired && !set.Changed(flag.name) {
			return "", fault.New("the flag --" + flag.name + " is required")
		}
	}
	return chosen.name, nil
}

type FlagClause struct {
	name, variable string
	presets        []string
	isRequired     bool
	target         any
}

func (f *FlagClause) Short(rune) *FlagClause         { return f }
func (f *FlagClause) Hidden() *FlagClause            { return f }
func (f *FlagClause) PlaceHolder(string) *FlagClause { return f }

func (f *FlagClause) Default(presets ...string) *FlagClause {
	f.presets = presets
	return f
}

func (f *FlagClause) Envar(name string) *FlagClause {
	f.variable = name
	return f
}

func (f *FlagClause) Required() *FlagClause {
	f.isRequired = true
	return f
}

func into[T any](f *FlagClause, target *T) *T {
	f.target = target
	return target
}

func (f *FlagClause) String() *string          { return into(f, new(string)) }
func (f *FlagClause) Enum(...string) *string   { return into(f, new(string)) }
func (f *FlagClause) Strings() *[]string       { return into(f, new([]string)) }
func (f *FlagClause) Bool() *bool              { return into(f, new(bool)) }
func (f *FlagClause) Int() *int                { return into(f, new(int)) }
func (f *FlagClause) Duration() *time.Duration { return into(f, new(time.Duration)) }
func (f *FlagClause) StringVar(target *string) { into(f, target) }
func (f *FlagClause) BoolVar(target *bool)     { into(f, target) }
func (f *FlagClause) IntVar(target *int)       { into(f, target) }
