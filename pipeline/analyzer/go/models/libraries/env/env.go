// Package env models caarlos0/env.
package env

import (
	"models/support/fault"
	"os"
	"reflect"
	"strings"

	"models/host"
	"models/support/settings"
)

type Options struct {
	Prefix, TagName                        string
	RequiredIfNoDef, UseFieldNameByDefault bool
	Environment                            map[string]string
}

func Parse(target any, options ...Options) error {
	return ParseWithOptions(target, append(options, Options{})[0])
}

func ParseAs[T any]() (T, error) { return ParseAsWithOptions[T](Options{}) }

func ParseAsWithOptions[T any](options Options) (target T, err error) {
	err = ParseWithOptions(&target, options)
	return target, err
}

func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ParseWithOptions(target any, options Options) error {
	if options.TagName != "" || options.UseFieldNameByDefault || options.Environment != nil {
		host.Forget(target, host.Unknown[any](host.Unmodelled, "these options of env are not modelled"))
		return nil
	}
	return settings.Each(reflect.ValueOf(target).Elem(), func(field reflect.StructField, value reflect.Value) error {
		name, rules, _ := strings.Cut(field.Tag.Get("env"), ",")
		if name == "" && settings.IsGroup(value) {
			inner := options
			inner.Prefix += field.Tag.Get("envPrefix")
			return ParseWithOptions(value.Addr().Interface(), inner)
		} else if name == "" || name == "-" {
			return nil
		}
		text := os.Getenv(options.Prefix + name)
		preset, hasPreset := field.Tag.Lookup("envDefault")
		if text == "" {
			text = preset
		}
		if separator := field.Tag.Get("envSeparator"); separator != "" {
			text = strings.ReplaceAll(text, separator, ",")
		}
		if strings.Contains(rules, "expand") {
			text = os.ExpandEnv(text)
		}
		if text != "" {
			return settings.Store(value, text)
		} else if strings.Contains(rules, "notEmpty") || (!hasPreset && (options.RequiredIfNoDef || strings.Contains(rules, "required"))) {
			return fault.New("the variable " + options.Prefix + name + " is required")
		}
		return nil
	})
}
