package jsonschema

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"models/host"
)

// Release 0.14 reads `omitzero`, `string` and escaped commas in extras, and expands types without a name.
var isRecent = host.Since("invopop", "v0.14.0")

var formats = map[string]string{"time.Time": "date-time", "net/url.URL": "uri", "net.IP": "ipv4"}

type Reflector struct {
	BaseSchemaID ID
	FieldNameTag string
	IgnoredTypes []any
	CommentMap   map[string]string

	Anonymous, AssignAnchor, AllowAdditionalProperties, RequiredFromJSONSchemaTags, DoNotReference, ExpandedStruct bool

	Lookup           func(reflect.Type) ID
	Mapper           func(reflect.Type) *Schema
	Namer            func(reflect.Type) string
	KeyNamer         func(string) string
	AdditionalFields func(reflect.Type) []reflect.StructField
	LookupComment    func(reflect.Type, string) string

	hasSourceComments bool
}

func Reflect(value any) *Schema              { return new(Reflector).Reflect(value) }
func ReflectFromType(t reflect.Type) *Schema { return new(Reflector).ReflectFromType(t) }

func (r *Reflector) Reflect(value any) *Schema { return r.ReflectFromType(reflect.TypeOf(value)) }
func (r *Reflector) SetBaseSchemaID(id string) { r.BaseSchemaID = ID(id) }

func (r *Reflector) AddGoComments(...any) error {
	r.hasSourceComments = true
	return host.Unknown[error](host.MachineState, "depends on source files at run time")
}

func unseen(doubt any) *Schema {
	return &Schema{whole: doubt, Properties: host.Like[*properties](doubt), Required: host.Like[[]string](doubt)}
}

func (r *Reflector) ReflectFromType(t reflect.Type) *Schema {
	if r.Lookup != nil || r.hasSourceComments {
		return unseen(host.Unknown[any](host.Unmodelled, "a Reflector's Lookup and AddGoComments are not modelled"))
	} else if host.IsUnknown(t.Kind()) {
		return unseen(t.Kind())
	} else if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	w := walk{r, Definitions{}}
	root, name := *w.schema(t), w.name(t)
	if definition := w.definitions[name]; r.ExpandedStruct && (definition != nil || !isRecent) {
		root = *definition
		delete(w.definitions, name)
	}
	if !r.Anonymous && root.ID == "" {
		domain, rest, _ := strings.Cut(t.PkgPath(), "/")
		if base := string(r.BaseSchemaID); base != "" || (strings.Contains(domain, ".") && rest != "") {
			root.ID = ID(cmp.Or(base, "https://"+t.PkgPath()) + "/" + ToSnakeCase(name))
		}
	}
	if root.Version = Version; !r.DoNotReference {
		root.Definitions = w.definitions
	}
	return &root
}

func ToSnakeCase(name string) string {
	name = regexp.MustCompile("(.)([A-Z][a-z]+)").ReplaceAllString(name, "${1}-${2}")
	return strings.ToLower(regexp.MustCompile("([a-z0-9])([A-Z])").ReplaceAllString(name, "${1}-${2}"))
}

// walk is one reflection, with the named types that it has met.
type walk struct {
	*Reflector
	definitions Definitions
}

func (w walk) name(t reflect.Type) string {
	if w.Namer != nil {
		return cmp.Or(w.Namer(t), t.Name())
	}
	return t.Name()
}

func (w walk) define(t reflect.Type, s *Schema) {
	if name := w.name(t); name != "" {
		w.definitions[name] = s
	}
}

func (w walk) reference(t reflect.Type) *Schema {
	if !w.DoNotReference && w.definitions[w.name(t)] != nil {
		return &Schema{Ref: "#/$defs/" + w.name(t)}
	}
	return nil
}

func (w walk) comment(t reflect.Type, field string) string {
	if w.LookupComment != nil {
		if text := w.LookupComment(t, field); text != "" {
			return text
		}
	}
	if w.CommentMap == nil {
		return ""
	}
	return w.CommentMap[strings.TrimSuffix(t.PkgPath()+"."+t.Name()+"."+field, ".")]
}

// hook gives a value of the type as an interface, if the type itself has the method.
func hook[I any](t reflect.Type) (zero I, ok bool) {
	if has := t.Implements(reflect.TypeFor[I]()); !host.IsUnknown(has) && has {
		return host.As[I](reflect.New(t).Interface()), true
	}
	return zero, false
}

func (w walk) schema(t reflect.Type) *Schema {
	kind := t.Kind()
	if !host.IsUnknown(kind) && kind == reflect.Pointer {
		return w.schema(t.Elem())
	} else if known := w.reference(t); known != nil {
		return known
	} else if alias, ok := hook[interface{ JSONSchemaAlias() any }](t); ok {
		return w.schema(reflect.TypeOf(alias.JSONSchemaAlias()))
	}
	format := ""
	if !host.IsUnknown(t.Name()) {
		format = formats[t.PkgPath()+"."+t.Name()]
	}
	if host.IsUnknown(kind) && format == "" {
		return unseen(kind)
	} else if w.Mapper != nil {
		if mapped := w.Mapper(t); host.IsUnknown(mapped) {
			return unseen(mapped)
		} else if mapped != nil {
			return mapped
		}
	}
	if format != "" {
		return &Schema{Type: "string", Format: format}
	}
	s := &Schema{}
	if custom, ok := hook[interface{ JSONSchema() *Schema }](t); ok {
		s = custom.JSONSchema()
		w.define(t, s)
	} else {
		w.fill(t, s)
		if extension, ok := hook[interface{ JSONSchemaExtend(*Schema) }](t); ok {
			extension.JSONSchemaExtend(s)
		}
	}
	if known := w.reference(t); known != nil {
		return known
	}
	return s
}

func (w walk) fill(t reflect.Type, s *Schema) {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		s.Type = "string"
	case kind == reflect.Bool:
		s.Type = "boolean"
	case kind <= reflect.Uint64:
		s.Type = "integer"
	case kind == reflect.Float32 || kind == reflect.Float64:
		s.Type = "number"
	case kind == reflect.Interface || t == reflect.TypeFor[json.RawMessage]():
	case kind == reflect.Struct && host.IsModel(t):
		*s = *unseen(host.Unknown[any](host.Unmodelled, "the fields of a library's type are not modelled"))
	default:
		w.define(t, s)
		s.Description = w.comment(t, "")
		w.container(t, s)
	}
}

func (w walk) container(t reflect.Type, s *Schema) {
	switch s.Type = "object"; t.Kind() {
	case reflect.Struct:
		if s.Properties = NewProperties(); w.AssignAnchor {
			s.Anchor = t.Name()
		}
		if !w.AllowAdditionalProperties {
			s.AdditionalProperties = FalseSchema
		}
		if !slices.ContainsFunc(w.IgnoredTypes, func(example any) bool { return reflect.TypeOf(example) == t }) {
			w.fields(t, s)
		}
	case reflect.Map:
		if key := t.Key().Kind(); key >= reflect.Int && key <= reflect.Int64 {
			s.PatternProperties, s.AdditionalProperties = map[string]*Schema{"^[0-9]+$": w.schema(t.Elem())}, FalseSchema
		} else if value := t.Elem().Kind(); host.IsUnknown(value) || value != reflect.Interface {
			s.AdditionalProperties = w.schema(t.Elem())
		}
	case reflect.Array:
		length := uint64(t.Len())
		s.Type, s.Items, s.MinItems, s.MaxItems = "array", w.schema(t.Elem()), &length, &length
	case reflect.Slice:
		if t.Elem() == reflect.TypeFor[byte]() {
			s.Type, s.ContentEncoding = "string", "base64"
		} else {
			s.Type, s.Items = "array", w.schema(t.Elem())
		}
	default:
		panic("a type has no JSON schema")
	}
}

func (w walk) fields(t reflect.Type, s *Schema) {
	if !host.IsUnknown(t.Kind()) && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if host.IsUnknown(t.Kind()) {
		*s = *unseen(t.Kind())
	} else if t.Kind() == reflect.Struct {
		for at := range t.NumField() {
			w.field(t, t.Field(at), s)
		}
		if w.AdditionalFields != nil {
			for _, field := range w.AdditionalFields(t) {
				w.field(t, field, s)
			}
		}
	}
}

func mayBeStruct(t reflect.Type) bool {
	return host.IsUnknown(t.Kind()) || t.Kind() == reflect.Struct || (t.Kind() == reflect.Pointer && mayBeStruct(t.Elem()))
}

func (w walk) field(owner reflect.Type, field reflect.StructField, s *Schema) {
	wire := strings.Split(field.Tag.Get(cmp.Or(w.FieldNameTag, "json")), ",")
	words, options := strings.Split(field.Tag.Get("jsonschema"), ","), wire[1:]
	if wire[0] == "-" || words[0] == "-" {
		return
	} else if (field.Anonymous && wire[0] == "" && mayBeStruct(field.Type)) || slices.Contains(options, "inline") {
		w.fields(field.Type, s)
		return
	} else if !field.Anonymous && !field.IsExported() {
		return
	}
	name, t := cmp.Or(wire[0], field.Name), field.Type
	if w.KeyNamer != nil {
		name = w.KeyNamer(name)
	}
	if aliases, ok := hook[interface{ JSONSchemaProperty(string) any }](owner); ok && aliases.JSONSchemaProperty(name) != nil {
		t = reflect.TypeOf(aliases.JSONSchemaProperty(name))
	}
	property := w.schema(t)
	if property.readTags(field, s, name); property.Description == "" {
		property.Description = w.comment(owner, field.Name)
	}
	if documented, ok := hook[interface{ GetFieldDocString(string) string }](owner); ok {
		property.Description = documented.GetFieldDocString(field.Name)
	}
	if slices.Contains(words, "nullable") {
		property = &Schema{OneOf: []*Schema{property, {Type: "null"}}}
	}
	s.Properties.Set(name, property)
	isOptional := w.RequiredFromJSONSchemaTags || slices.Contains(options, "omitempty") || (isRecent && slices.Contains(options, "omitzero"))
	if (!isOptional || slices.Contains(words, "required")) && !slices.Contains(s.Required, name) {
		s.Required = append(s.Required, name)
	}
}
