// Package ff models peterbourgon/ff, which fills flags from variables. A fresh machine has no configuration file.
package ff

import (
	"os"
	"strings"

	"models/host"
	"models/libraries/pflag"
)

type prefix string

func WithEnvVarPrefix(text string) any { return prefix(text + "_") }
func WithEnvVars() any                 { return prefix("") }
func WithEnvVarNoPrefix() any          { return prefix("") }

func Parse(set *pflag.FlagSet, words []string, options ...any) error {
	err := set.Parse(words)
	for _, option := range options {
		if start, ok := option.(prefix); !host.IsUnknown(option) && ok {
			set.VisitAll(func(flag *pflag.Flag) {
				name := strings.NewReplacer("-", "_", ".", "_", "/", "_").Replace(string(start) + flag.Name)
				if text := os.Getenv(strings.ToUpper(name)); text != "" && !flag.Changed && err == nil {
					err = set.Set(flag.Name, text)
				}
			})
		}
	}
	return err
}
