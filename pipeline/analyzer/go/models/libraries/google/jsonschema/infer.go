package jsonschema

import (
	"models/support/fault"
	"reflect"
	"slices"
	"strings"

	"models/host"
)

var (
	// Release 0.4 gave integers their bounds, let slices be null and made `properties` for every struct with a field.
	isDetailed         = host.Since("google", "v0.4.0")
	flattensEmbedded   = host.Since("google", "v0.2.1")
	keysSchemasByType  = host.Since("google", "v0.3.0")
	takesMarshaledKeys = host.Since("google", "v0.4.3")

	// ErrKeywordInTag is the model's own: mcp-go acts on this failure.
	ErrKeywordInTag = fault.New("a jsonschema tag must not begin with 'WORD='")

	textTypes = []string{"time.Time", "log/slog.Level", "math/big.Int", "math/big.Rat", "math/big.Float"}
	bounds    = map[reflect.Kind][2]float64{
		reflect.Int8: {-128, 127}, reflect.Int16: {-32768, 32767}, reflect.Int32: {-2147483648, 2147483647},
		reflect.Uint8: {0, 255}, reflect.Uint16: {0, 65535}, reflect.Uint32: {0, 4294967295},
	}
)

type ForOptions struct {
	IgnoreInvalidTypes bool
	TypeSchemas        map[any]*Schema
}

type inference struct {
	ForOptions
	inside map[reflect.Type]bool
}

func For[T any](options *ForOptions) (*Schema, error) { return ForType(reflect.TypeFor[T](), options) }

func ForType(t reflect.Type, options *ForOptions) (*Schema, error) {
	state := inference{inside: map[reflect.Type]bool{}}
	if options != nil {
		state.ForOptions = *options
	}
	if !keysSchemasByType {
		given := state.TypeSchemas
		state.TypeSchemas = map[any]*Schema{}
		for example, schema := range given {
			state.TypeSchemas[reflect.TypeOf(example)] = schema
		}
	}
	return state.schema(t)
}

// Unknown gives the schema of a type that cannot be seen. It is the model's own.
func Unknown(doubt any) *Schema {
	s := &Schema{doubt: doubt}
	for _, keyword := range []any{&s.Type, &s.Types, &s.Properties, &s.Required, &s.Items} {
		host.Forget(keyword, doubt)
	}
	return s
}

func (in *inference) schema(t reflect.Type) (*Schema, error) {
	isNullable := false
	for !host.IsUnknown(t.Kind()) && t.Kind() == reflect.Pointer {
		t, isNullable = t.Elem(), true
	}
	s, err := in.named(t, &isNullable)
	if s == nil || !isNullable {
		return s, err
	}
	if s.Type != "" {
		s.Types, s.Type = []string{"null", s.Type}, ""
	} else if in.TypeSchemas[t] != nil && !slices.Contains(s.Types, "null") {
		s.Types = append([]string{"null"}, s.Types...)
	}
	return s, err
}

func (in *inference) named(t reflect.Type, isNullable *bool) (*Schema, error) {
	if host.IsUnknown(t) {
		return Unknown(t.Kind()), nil
	}
	path, name := t.PkgPath(), t.Name()
	isNamed := host.IsUnknown(name) || path != ""
	if given := in.TypeSchemas[t]; given != nil {
		*isNullable = *isNullable && isDetailed
		return given.CloneSchemas(), nil
	} else if isNamed && !host.IsUnknown(name) && slices.Contains(textTypes, path+"."+name) {
		*isNullable = *isNullable && isDetailed
		return &Schema{Type: "string"}, nil
	} else if host.IsUnknown(t.Kind()) {
		return Unknown(t.Kind()), nil
	} else if in.inside[t] {
		return nil, fault.New("the type " + name + " contains itself")
	}
	in.inside[t] = isNamed
	s, err := in.byKind(t)
	delete(in.inside, t)
	return s, err
}

func (in *inference) byKind(t reflect.Type) (*Schema, error) {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return &Schema{Type: "string"}, nil
	case kind == reflect.Bool:
		return &Schema{Type: "boolean"}, nil
	case kind <= reflect.Uintptr:
		s := &Schema{Type: "integer"}
		if limits, ok := bounds[kind]; ok && isDetailed {
			s.Minimum, s.Maximum = Ptr(limits[0]), Ptr(limits[1])
		} else if kind >= reflect.Uint && isDetailed {
			s.Minimum = Ptr(0.0)
		}
		return s, nil
	case kind <= reflect.Float64:
		return &Schema{Type: "number"}, nil
	case kind == reflect.Interface:
		return &Schema{}, nil
	case kind == reflect.Struct:
		return in.object(t)
	case kind == reflect.Slice || kind == reflect.Array:
		items, err := in.schema(t.Elem())
		if items == nil {
			return nil, err
		} else if kind == reflect.Array {
			return &Schema{Type: "array", Items: items, MinItems: Ptr(t.Len()), MaxItems: Ptr(t.Len())}, nil
		} else if isDetailed {
			return &Schema{Types: []string{"null", "array"}, Items: items}, nil
		}
		return &Schema{Type: "array", Items: items}, nil
	case kind == reflect.Map && host.IsUnknown(t.Key().Kind()):
		return Unknown(t.Key().Kind()), nil
	case kind == reflect.Map && (t.Key().Kind() == reflect.String || takesMarshaledKeys && t.Key().Implements(reflect.TypeFor[textMarshaler]())):
		values, err := in.schema(t.Elem())
		if values == nil {
			return nil, err
		}
		return &Schema{Type: "object", AdditionalProperties: values}, nil
	case in.IgnoreInvalidTypes:
		return nil, nil
	}
	return nil, fault.New("a type has no JSON schema")
}

type textMarshaler interface{ MarshalText() ([]byte, error) }

// Closed gives the schema of an object with no properties yet. It is the model's own.
func Closed() *Schema { return &Schema{Type: "object", AdditionalProperties: &Schema{Not: &Schema{}}} }

// WireName reads a field's json tag. It is the model's own.
func WireName(field reflect.StructField) (name string, isRequired bool) {
	tag := field.Tag.Get("json")
	words := strings.Split(tag, ",")
	if tag == "-" || !field.IsExported() {
		return "", false
	} else if name = words[0]; name == "" {
		name = field.Name
	}
	return name, !slices.Contains(words[1:], "omitempty") && !slices.Contains(words[1:], "omitzero")
}

func (in *inference) object(t reflect.Type) (*Schema, error) {
	if host.IsModel(t) {
		return Unknown(host.Unknown[any](host.Unmodelled, "the fields of a library's type are not modelled")), nil
	}
	s := Closed()
	for _, field := range reflect.VisibleFields(t) {
		if s.Properties == nil {
			s.Properties = map[string]*Schema{}
		}
		if field.Anonymous && flattensEmbedded {
			if inner := field.Type; host.IsUnknown(inner.Kind()) || (inner.Kind() == reflect.Pointer && host.IsUnknown(inner.Elem().Kind())) || in.TypeSchemas[inner] != nil {
				host.Doubt(s, host.Unknown[any](host.Unmodelled, "the fields of the embedded "+field.Name+" are not known"))
			}
			continue
		}
		name, isRequired := WireName(field)
		if name == "" || (len(field.Index) > 1 && !flattensEmbedded) {
			continue
		}
		property, err := in.schema(field.Type)
		if err != nil {
			return nil, err
		} else if property == nil {
			continue
		}
		if tag, ok := field.Tag.Lookup("jsonschema"); ok && tag == "" {
			return nil, fault.New("a jsonschema tag is empty")
		} else if ok {
			if before, _, hasKeyword := strings.Cut(tag, "="); hasKeyword && len(strings.Fields("."+before+".")) == 1 {
				return nil, ErrKeywordInTag
			}
			property.Description = tag
		}
		s.Properties[name], s.PropertyOrder = property, append(s.PropertyOrder, name)
		if isRequired {
			s.Required = append(s.Required, name)
		}
	}
	return s, nil
}
