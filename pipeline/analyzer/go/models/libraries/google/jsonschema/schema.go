// Package jsonschema models google/jsonschema-go.
package jsonschema

import (
	"encoding/json"
	"maps"

	"models/host"
)

var keepsEmptyProperties = host.Since("google", "v0.4.2")

type Schema struct {
	ID            string             `json:"$id,omitempty"`
	Schema        string             `json:"$schema,omitempty"`
	Ref           string             `json:"$ref,omitempty"`
	Comment       string             `json:"$comment,omitempty"`
	Anchor        string             `json:"$anchor,omitempty"`
	Defs          map[string]*Schema `json:"$defs,omitempty"`
	Definitions   map[string]*Schema `json:"definitions,omitempty"`
	Title         string             `json:"title,omitempty"`
	Description   string             `json:"description,omitempty"`
	Default       json.RawMessage    `json:"default,omitempty"`
	Examples      []any              `json:"examples,omitempty"`
	Deprecated    bool               `json:"deprecated,omitempty"`
	ReadOnly      bool               `json:"readOnly,omitempty"`
	WriteOnly     bool               `json:"writeOnly,omitempty"`
	Enum          []any              `json:"enum,omitempty"`
	Const         *any               `json:"const,omitempty"`
	Format        string             `json:"format,omitempty"`
	Pattern       string             `json:"pattern,omitempty"`
	MinLength     *int               `json:"minLength,omitempty"`
	MaxLength     *int               `json:"maxLength,omitempty"`
	Minimum       *float64           `json:"minimum,omitempty"`
	Maximum       *float64           `json:"maximum,omitempty"`
	MultipleOf    *float64           `json:"multipleOf,omitempty"`
	PrefixItems   []*Schema          `json:"prefixItems,omitempty"`
	MinItems      *int               `json:"minItems,omitempty"`
	MaxItems      *int               `json:"maxItems,omitempty"`
	UniqueItems   bool               `json:"uniqueItems,omitempty"`
	Contains      *Schema            `json:"contains,omitempty"`
	Required      []string           `json:"required,omitempty"`
	MinProperties *int               `json:"minProperties,omitempty"`
	MaxProperties *int               `json:"maxProperties,omitempty"`
	PropertyNames *Schema            `json:"propertyNames,omitempty"`
	AllOf         []*Schema          `json:"allOf,omitempty"`
	AnyOf         []*Schema          `json:"anyOf,omitempty"`
	OneOf         []*Schema          `json:"oneOf,omitempty"`
	Not           *Schema            `json:"not,omitempty"`
	If            *Schema            `json:"if,omitempty"`
	Then          *Schema            `json:"then,omitempty"`
	Else          *Schema            `json:"else,omitempty"`

	ExclusiveMinimum      *float64            `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum      *float64            `json:"exclusiveMaximum,omitempty"`
	AdditionalItems       *Schema             `json:"additionalItems,omitempty"`
	AdditionalProperties  *Schema             `json:"additionalProperties,omitempty"`
	UnevaluatedProperties *Schema             `json:"unevaluatedProperties,omitempty"`
	PatternProperties     map[string]*Schema  `json:"patternProperties,omitempty"`
	DependentSchemas      map[string]*Schema  `json:"dependentSchemas,omitempty"`
	DependentRequired     map[string][]string `json:"dependentRequired,omitempty"`
	ContentEncoding       string              `json:"contentEncoding,omitempty"`
	ContentMediaType      string              `json:"contentMediaType,omitempty"`
	Properties            map[string]*Schema  `json:"properties,omitempty"`
	Items                 *Schema             `json:"items,omitempty"`

	Type          string         `json:"-"`
	Types         []string       `json:"-"`
	Extra         map[string]any `json:"-"`
	PropertyOrder []string       `json:"-"`

	// The unknown that stands for the schema of a type without a model.
	doubt any
}

type fields Schema

func Ptr[T any](value T) *T { return &value }

func (s Schema) MarshalJSON() ([]byte, error) { return json.Marshal(s.Wire()) }

func (s Schema) Wire() any {
	if host.IsUnknown(s.doubt) {
		return s.doubt
	}
	tree := host.As[map[string]any](host.Tree(fields(s)))
	if s.Type != "" {
		tree["type"] = s.Type
	} else if s.Types != nil {
		tree["type"] = s.Types
	}
	if _, isFilled := tree["properties"]; !isFilled && keepsEmptyProperties && s.Properties != nil {
		tree["properties"] = map[string]any{}
	}
	for key, value := range s.Extra {
		tree[key] = value
	}
	if size := len(tree); host.IsUnknown(size) || size > 1 {
		return tree
	} else if size == 0 {
		return true
	} else if tree["not"] == true {
		return false
	}
	return tree
}

func (s *Schema) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, s) }

func (s *Schema) FromWire(tree any) error {
	if host.IsUnknown(tree) {
		s.doubt = tree
		return nil
	}
	keywords, isObject := tree.(map[string]any)
	if !isObject {
		if *s = (Schema{}); tree == false {
			s.Not = &Schema{}
		}
		return nil
	}
	if !host.Decode(tree, (*fields)(s)) {
		s.doubt = host.Unknown[any](host.Unmodelled, "reading this schema is not modelled")
	}
	for key, value := range keywords {
		switch {
		case key == "type":
			_ = host.Decode(value, &s.Type) || host.Decode(value, &s.Types)
		case key == "const":
			s.Const = &value
		case !isKeyword(key):
			if s.Extra == nil {
				s.Extra = map[string]any{}
			}
			s.Extra[key] = value
		}
	}
	return nil
}

var keywordNames map[string]bool

func isKeyword(name string) bool {
	if keywordNames == nil {
		keywordNames = map[string]bool{}
		t := host.TypeOf(Schema{})
		for at := range host.Size(t) {
			_, _, tag, _, _ := host.Field(t, at)
			text, _ := host.Tag(tag, "json")
			keywordNames[host.TrimSuffix(text, ",omitempty")] = true
		}
	}
	return keywordNames[name]
}

func (s *Schema) CloneSchemas() *Schema {
	if s == nil {
		return nil
	}
	clone := *s
	for _, one := range []**Schema{
		&clone.Items, &clone.AdditionalItems, &clone.AdditionalProperties, &clone.UnevaluatedProperties,
		&clone.Contains, &clone.PropertyNames, &clone.Not, &clone.If, &clone.Then, &clone.Else,
	} {
		if *one != nil {
			*one = (*one).CloneSchemas()
		}
	}
	for _, list := range []*[]*Schema{&clone.PrefixItems, &clone.AllOf, &clone.AnyOf, &clone.OneOf} {
		var clones []*Schema
		for _, inner := range *list {
			clones = append(clones, inner.CloneSchemas())
		}
		*list = clones
	}
	for _, named := range []*map[string]*Schema{&clone.Properties, &clone.PatternProperties, &clone.DependentSchemas, &clone.Defs, &clone.Definitions} {
		*named = maps.Clone(*named)
		for name, inner := range *named {
			(*named)[name] = inner.CloneSchemas()
		}
	}
	return &clone
}

// Resolved stands for a schema that is taken to be valid.
type Resolved struct{ schema *Schema }

type ResolveOptions struct{ ValidateDefaults bool }

func (s *Schema) Resolve(*ResolveOptions) (*Resolved, error) { return &Resolved{s}, nil }
func (r *Resolved) Schema() *Schema                          { return r.schema }
