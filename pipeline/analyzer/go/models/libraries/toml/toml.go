// Package toml models BurntSushi/toml as far as programs use it to lay one struct over another:
// a text that was encoded here can be decoded into the same type. No other TOML is read.
package toml

import (
	"io"
	"reflect"
	"strings"

	"models/host"
	"models/support/settings"
)

const reason = "a TOML text is not modelled"

// What each text stands for. The texts are unknowns, which equal only themselves.
var encoded = map[string]reflect.Value{}

type Encoder struct{ target io.Writer }

func NewEncoder(target io.Writer) *Encoder { return &Encoder{target} }

func (e *Encoder) Encode(value any) error {
	text := host.UnknownText(host.Unmodelled, reason)
	encoded[text] = reflect.ValueOf(reflect.Indirect(reflect.ValueOf(value)).Interface())
	_, err := io.WriteString(e.target, text)
	return err
}

type Decoder struct{ source io.Reader }

func NewDecoder(source io.Reader) *Decoder { return &Decoder{source} }

func (d *Decoder) Decode(target any) (any, error) {
	data, _ := io.ReadAll(d.source)
	return Decode(string(data), target)
}

func Decode(text string, target any) (any, error) {
	unknown, structure := host.Unknown[any](host.Unmodelled, reason), reflect.ValueOf(target).Elem()
	if source := encoded[text]; !host.IsUnknown(source) && source.IsValid() && source.Type() == structure.Type() && settings.IsGroup(source) {
		return unknown, overlay(structure, source)
	} else if !host.IsUnknown(text) && text == "" {
		return unknown, nil
	}
	host.Forget(target, unknown)
	return unknown, host.Like[error](unknown)
}

func overlay(target, source reflect.Value) error {
	return settings.Each(source, func(field reflect.StructField, value reflect.Value) error {
		tag, kind, place := field.Tag.Get("toml"), value.Kind(), target.FieldByName(field.Name)
		isNumber := kind >= reflect.Int && kind <= reflect.Float64
		switch {
		case tag == "-":
		case host.IsUnknown(kind):
			host.Forget(place.Addr().Interface(), kind)
		case kind > reflect.Float64 && kind != reflect.String && kind != reflect.Struct:
			if !value.IsNil() {
				host.Forget(place.Addr().Interface(), host.Unknown[any](host.Unmodelled, reason))
			}
		case (isNumber && strings.Contains(tag, ",omitzero") || !isNumber && strings.Contains(tag, ",omitempty")) && value.IsZero():
		case kind == reflect.Struct:
			return overlay(place, value)
		default:
			place.Set(value)
		}
		return nil
	})
}
