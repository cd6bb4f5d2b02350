// Package cleanenv models how ilyakaznacheev/cleanenv reads variables.
package cleanenv

import (
	"reflect"
	"strings"

	"models/support/settings"
)

func ReadEnv(target any) error { return fill(reflect.ValueOf(target).Elem(), "") }

func fill(structure reflect.Value, prefix string) error {
	return settings.Each(structure, func(field reflect.StructField, value reflect.Value) error {
		if settings.IsGroup(value) {
			return fill(value, prefix+field.Tag.Get("env-prefix"))
		}
		var variables []string
		for _, name := range settings.List(field.Tag.Get("env")) {
			variables = append(variables, prefix+name)
		}
		preset := field.Tag.Get("env-default")
		if separator := field.Tag.Get("env-separator"); separator != "" {
			preset = strings.ReplaceAll(preset, separator, ",")
		}
		_, isRequired := field.Tag.Lookup("env-required")
		return settings.FromVariables(value, variables, preset, isRequired)
	})
}
