// Package settings stores texts from flags and variables in typed places.
package settings

import (
	"errors"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"models/host"
)

// Store parses a text as the type of its target.
func Store(target reflect.Value, text string) error {
	kind := target.Kind()
	if host.IsUnknown(kind) {
		host.Forget(target.Addr().Interface(), kind)
		return nil
	}
	if kind == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		return Store(target.Elem(), text)
	}
	if reader, ok := target.Addr().Interface().(interface{ UnmarshalText([]byte) error }); !host.IsUnknown(ok) && ok {
		return reader.UnmarshalText([]byte(text))
	}
	var value any
	var err error
	switch {
	case kind == reflect.String || kind == reflect.Interface:
		value = text
	case host.IsUnknown(text):
		value = host.Like[any](text)
	case kind == reflect.Bool:
		value, err = strconv.ParseBool(text)
	case target.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
	case kind <= reflect.Uintptr:
		value, err = strconv.Atoi(text)
	case kind <= reflect.Float64:
		value, err = strconv.ParseFloat(text, 64)
	case kind == reflect.Slice && target.Type().Elem() == reflect.TypeFor[string]():
		value = List(text)
	default:
		value = host.Unknown[any](host.Unmodelled, "a setting of this type is not modelled")
	}
	if err != nil {
		return errors.New("a setting has an invalid value")
	}
	host.Store(target.Addr().Interface(), value)
	return nil
}

// Set is Store for a pointer.
func Set(pointer any, text string) error { return Store(reflect.ValueOf(pointer).Elem(), text) }

func List(text string) []string {
	if text == "" {
		return []string{}
	}
	return strings.Split(text, ",")
}

// Each visits the exported fields of a struct.
func Each(structure reflect.Value, visit func(reflect.StructField, reflect.Value) error) error {
	for at := range structure.NumField() {
		if field := structure.Type().Field(at); field.IsExported() {
			if err := visit(field, structure.Field(at)); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsGroup tells whether a field is a struct of further settings.
func IsGroup(value reflect.Value) bool {
	return !host.IsUnknown(value.Kind()) && value.Kind() == reflect.Struct
}

// Words joins the words of a name in camel case with a separator.
func Words(name, separator string) string {
	name = regexp.MustCompile("([A-Z]+)([A-Z][a-z])").ReplaceAllString(name, "${1}"+separator+"${2}")
	return regexp.MustCompile("([a-z0-9])([A-Z])").ReplaceAllString(name, "${1}"+separator+"${2}")
}

// Suggest names the ways in which a flag might start a server or bring more tools.
func Suggest(name string, value any) {
	flag := "--" + name
	if truth, ok := value.(bool); host.IsUnknown(value) || host.IsUnknown(name) {
		return
	} else if truth {
		host.OfferFlag([]string{flag + "=false"})
	} else if ok {
		host.Suggest(flag)
	} else if strings.Contains(name, "toolsets") || name == "tools" || name == "features" {
		host.Suggest(flag, "all")
	} else if name == "transport" || name == "mode" {
		host.Suggest(flag, "stdio")
	} else if value == "" {
		host.Suggest(flag, "<value>")
	} else {
		host.OfferFlag([]string{flag, "<value>"})
	}
}

// FromVariables fills a field from the first of its variables that is set. A field that is still zero takes its preset.
func FromVariables(target reflect.Value, variables []string, preset string, isRequired bool) error {
	for _, name := range variables {
		if text := os.Getenv(name); text != "" {
			return Store(target, text)
		}
	}
	if preset != "" && target.IsZero() {
		return Store(target, preset)
	} else if isRequired && target.IsZero() {
		return errors.New("the variable " + strings.Join(variables, " or ") + " is required")
	}
	return nil
}
