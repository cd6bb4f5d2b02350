// Package kong models alecthomas/kong's flags, commands and positional arguments, with tags in Go's usual form.
package kong

import (
	"errors"
	"models/support/fault"
	"os"
	"reflect"
	"strings"

	"models/host"
	"models/libraries/pflag"
	"models/support/settings"
)

type Vars map[string]string

type VersionFlag bool

type Context struct {
	path   []string
	chosen []any
	flags  pflag.FlagSet
	places []reflect.Value
	needed int
}

func Parse(grammar any, _ ...any) *Context {
	c := &Context{}
	c.FatalIfErrorf(c.read(reflect.ValueOf(grammar).Elem(), os.Args[1:]))
	return c
}

func (c *Context) Command() string { return strings.Join(c.path, " ") }

func (c *Context) FatalIfErrorf(err error, _ ...any) {
	if err != nil {
		host.Exit(1)
	}
}

// Run gives each parameter the binding of its type, or else the command of that type.
func (c *Context) Run(bindings ...any) error {
	command, ok := c.chosen[len(c.chosen)-1].(interface{ Run(...any) error })
	if !ok {
		return fault.New("the command has no Run method")
	}
	var given []any
	signature := reflect.TypeOf(command.Run)
	for at := range signature.NumIn() {
		found := host.Unknown[any](host.Unmodelled, "this binding is not modelled")
		for _, binding := range append(c.chosen, bindings...) {
			if !host.IsUnknown(binding) && reflect.TypeOf(binding) == signature.In(at) {
				found = binding
			}
		}
		given = append(given, found)
	}
	given = append(given, nil, nil, nil)
	return command.Run(given[0], given[1], given[2])
}

func has(field reflect.StructField, key string) bool {
	_, ok := field.Tag.Lookup(key)
	return ok
}

func (c *Context) read(command reflect.Value, words []string) error {
	c.chosen = append(c.chosen, command.Addr().Interface())
	commands := map[string]reflect.Value{}
	if err := c.declare(command, "", commands); err != nil {
		return err
	}
	c.flags.SetInterspersed(len(commands) == 0)
	if err := c.flags.Parse(words); err != nil {
		return err
	}
	rest := c.flags.Args()
	if len(commands) > 0 {
		for name := range commands {
			host.Suggest(name)
		}
		if len(rest) == 0 {
			rest = []string{""}
		}
		next, ok := commands[rest[0]]
		if !ok {
			return fault.New("a command is expected")
		}
		c.path = append(c.path, rest[0])
		return c.read(next, rest[1:])
	}
	if len(rest) < c.needed || len(rest) > len(c.places) {
		return fault.New("the command has the wrong number of arguments")
	}
	var problem error
	for at, word := range rest {
		problem = errors.Join(problem, settings.Store(c.places[at], word))
	}
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.IsRequired && !flag.Changed && problem == nil {
			problem = fault.New("the flag --" + flag.Name + " is required")
		}
	})
	return problem
}

func (c *Context) declare(group reflect.Value, prefix string, commands map[string]reflect.Value) error {
	return settings.Each(group, func(field reflect.StructField, value reflect.Value) error {
		name, preset := field.Tag.Get("name"), field.Tag.Get("default")
		if name == "" {
			name = strings.ToLower(settings.Words(field.Name, "-"))
		}
		switch {
		case field.Tag.Get("kong") == "-":
			return nil
		case has(field, "kong") || strings.Contains(preset, "${"):
			host.Forget(value.Addr().Interface(), host.Unknown[any](host.Unmodelled, "this kong tag is not modelled"))
			return nil
		case has(field, "cmd"):
			if commands[name] = value; preset != "" {
				commands[""] = value
			}
			return nil
		case settings.IsGroup(value):
			return c.declare(value, prefix+field.Tag.Get("prefix"), commands)
		case has(field, "arg"):
			if c.places = append(c.places, value); !has(field, "optional") && preset == "" {
				c.needed++
			}
		default:
			c.flags.Bind(value.Addr().Interface(), prefix+name, field.Tag.Get("short"))
			c.flags.Lookup(prefix + name).IsRequired = has(field, "required")
			for _, variable := range settings.List(field.Tag.Get("env")) {
				if text := os.Getenv(variable); text != "" {
					return c.flags.Set(prefix+name, text)
				}
			}
		}
		if preset == "" {
			return nil
		}
		return settings.Store(value, preset)
	})
}
