package envconfig

import (
	"models/support/fault"
	"os"
	"reflect"
	"strings"

	"models/support/settings"
)

func MustProcess(prefix string, target any) {
	if err := Process(prefix, target); err != nil {
		panic(err)
	}
}

func Process(prefix string, target any) error {
	return settings.Each(reflect.ValueOf(target).Elem(), func(field reflect.StructField, value reflect.Value) error {
		name, given := field.Name, strings.ToUpper(field.Tag.Get("envconfig"))
		if given != "" {
			name = given
		} else if field.Tag.Get("split_words") == "true" {
			name = settings.Words(name, "_")
		}
		if prefix != "" {
			name = prefix + "_" + name
		}
		name = strings.ToUpper(name)
		if field.Tag.Get("ignored") == "true" {
			return nil
		} else if settings.IsGroup(value) && field.Anonymous {
			return Process(prefix, value.Addr().Interface())
		} else if settings.IsGroup(value) {
			return Process(name, value.Addr().Interface())
		}
		text, isSet := os.LookupEnv(name)
		if !isSet && given != "" {
			text, isSet = os.LookupEnv(given)
		}
		if preset := field.Tag.Get("default"); !isSet && preset != "" {
			text, isSet = preset, true
		}
		if isSet {
			return settings.Store(value, text)
		} else if field.Tag.Get("required") == "true" {
			return fault.New("the variable " + name + " is required")
		}
		return nil
	})
}
