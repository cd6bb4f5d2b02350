// Package configor models jinzhu/configor, which passes over files that are missing.
package configor

import (
	"reflect"
	"strings"

	"models/host"
	"models/support/settings"
)

func Load(target any, files ...string) error {
	for _, name := range files {
		if host.IsUserText(name) || host.IsShipped(name) {
			host.Forget(target, host.Unknown[any](host.Configuration, "depends on a configuration file"))
			return nil
		}
	}
	return fill(reflect.ValueOf(target).Elem(), "CONFIGOR_")
}

func fill(structure reflect.Value, prefix string) error {
	return settings.Each(structure, func(field reflect.StructField, value reflect.Value) error {
		variable, preset := prefix+strings.ToUpper(field.Name), field.Tag.Get("default")
		if settings.IsGroup(value) {
			return fill(value, variable+"_")
		} else if given := field.Tag.Get("env"); given != "" {
			variable = given
		}
		if strings.ContainsAny(preset, `[{"'`) {
			preset = host.UnknownText(host.Unmodelled, "a default in YAML is not modelled")
		}
		return settings.FromVariables(value, []string{variable}, preset, field.Tag.Get("required") == "true")
	})
}
