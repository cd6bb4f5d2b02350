// Package jsonschema models invopop/jsonschema.
package jsonschema

import (
	"encoding/json"

	"models/host"
	"models/libraries/orderedmap"
)

var (
	Version = "https://json-schema.org/draft/2020-12/schema"

	TrueSchema, FalseSchema = &Schema{whole: true}, &Schema{whole: false}
)

type (
	ID          string
	Definitions map[string]*Schema
	properties  = orderedmap.OrderedMap[string, *Schema]
)

const EmptyID ID = ""

func NewProperties() *properties { return orderedmap.New[string, *Schema]() }

type Schema struct {
	Version     string      `json:"$schema,omitempty"`
	ID          ID          `json:"$id,omitempty"`
	Anchor      string      `json:"$anchor,omitempty"`
	Ref         string      `json:"$ref,omitempty"`
	Definitions Definitions `json:"$defs,omitempty"`
	Comments    string      `json:"$comment,omitempty"`
	Type        string      `json:"type,omitempty"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Default     any         `json:"default,omitempty"`
	Const       any         `json:"const,omitempty"`
	Enum        []any       `json:"enum,omitempty"`
	Examples    []any       `json:"examples,omitempty"`
	Deprecated  bool        `json:"deprecated,omitempty"`
	ReadOnly    bool        `json:"readOnly,omitempty"`
	WriteOnly   bool        `json:"writeOnly,omitempty"`
	Format      string      `json:"format,omitempty"`
	Pattern     string      `json:"pattern,omitempty"`
	MinLength   *uint64     `json:"minLength,omitempty"`
	MaxLength   *uint64     `json:"maxLength,omitempty"`
	Minimum     json.Number `json:"minimum,omitempty"`
	Maximum     json.Number `json:"maximum,omitempty"`
	MultipleOf  json.Number `json:"multipleOf,omitempty"`
	Items       *Schema     `json:"items,omitempty"`
	PrefixItems []*Schema   `json:"prefixItems,omitempty"`
	MinItems    *uint64     `json:"minItems,omitempty"`
	MaxItems    *uint64     `json:"maxItems,omitempty"`
	UniqueItems bool        `json:"uniqueItems,omitempty"`
	Properties  *properties `json:"properties,omitempty"`
	Required    []string    `json:"required,omitempty"`
	AllOf       []*Schema   `json:"allOf,omitempty"`
	AnyOf       []*Schema   `json:"anyOf,omitempty"`
	OneOf       []*Schema   `json:"oneOf,omitempty"`
	Not         *Schema     `json:"not,omitempty"`
	If          *Schema     `json:"if,omitempty"`
	Then        *Schema     `json:"then,omitempty"`
	Else        *Schema     `json:"else,omitempty"`
	Contains    *Schema     `json:"contains,omitempty"`

	ExclusiveMinimum     json.Number        `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum     json.Number        `json:"exclusiveMaximum,omitempty"`
	MinProperties        *uint64            `json:"minProperties,omitempty"`
	MaxProperties        *uint64            `json:"maxProperties,omitempty"`
	PropertyNames        *Schema            `json:"propertyNames,omitempty"`
	PatternProperties    map[string]*Schema `json:"patternProperties,omitempty"`
	DependentSchemas     map[string]*Schema `json:"dependentSchemas,omitempty"`
	AdditionalProperties *Schema            `json:"additionalProperties,omitempty"`
	ContentEncoding      string             `json:"contentEncoding,omitempty"`
	ContentMediaType     string             `json:"contentMediaType,omitempty"`
	Extras               map[string]any     `json:"-"`

	// What is written in place of the fields: true, false or an unknown.
	whole any
}

type fields Schema

func (s *Schema) MarshalJSON() ([]byte, error) { return json.Marshal(s.Wire()) }

func (s *Schema) Wire() any {
	if host.IsUnknown(s.whole) || s.whole != nil {
		return s.whole
	}
	tree := host.As[map[string]any](host.Tree(fields(*s)))
	if size := len(tree); !host.IsUnknown(size) && size == 0 && host.DeepEqual(*s, Schema{}) {
		return true
	}
	for key, value := range s.Extras {
		tree[key] = value
	}
	return tree
}

func (s *Schema) FromWire(tree any) error {
	if _, isObject := tree.(map[string]any); host.IsUnknown(tree) || !isObject {
		s.whole = tree
	} else {
		host.Decode(tree, (*fields)(s))
	}
	return nil
}
