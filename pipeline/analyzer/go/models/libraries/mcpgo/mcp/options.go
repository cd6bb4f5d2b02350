package mcp

import (
	"encoding/json"
	"slices"

	"models/host"
)

// Release 1.6 stopped naming a property twice in `required`, and leaving `required: true` on items.
var tidiesRequired = since("v1.6.0")

type (
	ToolOption     func(*Tool)
	PropertyOption func(map[string]any)
)

// apply runs options. One without a model may change anything but the name.
func apply[T any, O ~func(*T)](target *T, options []O) T {
	for _, option := range options {
		if host.IsUnknown(option) {
			host.Doubt(target, option)
		} else {
			option(target)
		}
	}
	return *target
}

func ToBoolPtr(truth bool) *bool { return &truth }

func NewTool(name string, options ...ToolOption) Tool {
	tool := &Tool{Name: name, InputSchema: ToolInputSchema{Type: "object", Properties: map[string]any{}}}
	tool.Annotations = ToolAnnotation{"", ToBoolPtr(false), ToBoolPtr(true), ToBoolPtr(false), ToBoolPtr(true)}
	return apply(tool, options)
}

func NewToolWithRawSchema(name, description string, schema json.RawMessage) Tool {
	return Tool{Name: name, Description: description, RawInputSchema: schema}
}

func WithDescription(text string) ToolOption         { return func(t *Tool) { t.Description = text } }
func WithToolTitle(text string) ToolOption           { return func(t *Tool) { t.Title = text } }
func WithDeferLoading(defers bool) ToolOption        { return func(t *Tool) { t.DeferLoading = defers } }
func WithToolIcons(icons ...Icon) ToolOption         { return func(t *Tool) { t.Icons = icons } }
func WithToolAnnotation(a ToolAnnotation) ToolOption { return func(t *Tool) { t.Annotations = a } }
func WithoutDefaultAnnotations() ToolOption          { return WithToolAnnotation(ToolAnnotation{}) }
func WithTitleAnnotation(text string) ToolOption     { return func(t *Tool) { t.Annotations.Title = text } }

func WithReadOnlyHintAnnotation(hint bool) ToolOption {
	return func(t *Tool) { t.Annotations.ReadOnlyHint = &hint }
}

func WithDestructiveHintAnnotation(hint bool) ToolOption {
	return func(t *Tool) { t.Annotations.DestructiveHint = &hint }
}

func WithIdempotentHintAnnotation(hint bool) ToolOption {
	return func(t *Tool) { t.Annotations.IdempotentHint = &hint }
}

func WithOpenWorldHintAnnotation(hint bool) ToolOption {
	return func(t *Tool) { t.Annotations.OpenWorldHint = &hint }
}

func WithTaskSupport(support TaskSupport) ToolOption {
	return func(t *Tool) { t.Execution = &ToolExecution{support} }
}

func WithSchemaAdditionalProperties(schema any) ToolOption {
	return func(t *Tool) { t.InputSchema.AdditionalProperties = schema }
}

func WithRawOutputSchema(schema json.RawMessage) ToolOption {
	return func(t *Tool) { t.RawOutputSchema = schema }
}

func WithRawInputSchema(schema json.RawMessage) ToolOption {
	return func(t *Tool) {
		if t.RawInputSchema = schema; keepsOtherFields && schema != nil {
			t.InputSchema.Type = ""
		}
	}
}

func WithString(name string, options ...PropertyOption) ToolOption {
	return property(name, "string", options)
}
func WithNumber(name string, options ...PropertyOption) ToolOption {
	return property(name, "number", options)
}
func WithInteger(name string, options ...PropertyOption) ToolOption {
	return property(name, "integer", options)
}
func WithBoolean(name string, options ...PropertyOption) ToolOption {
	return property(name, "boolean", options)
}
func WithArray(name string, options ...PropertyOption) ToolOption {
	return property(name, "array", options)
}
func WithObject(name string, options ...PropertyOption) ToolOption {
	return property(name, "object", options)
}
func WithAny(name string, options ...PropertyOption) ToolOption { return property(name, "", options) }

func schemaOf(kind string, options []PropertyOption) map[string]any {
	schema := map[string]any{}
	if kind != "" {
		schema["type"] = kind
	}
	if kind == "object" {
		schema["properties"] = map[string]any{}
	}
	for _, option := range options {
		option(schema)
	}
	return schema
}

func property(name, kind string, options []PropertyOption) ToolOption {
	return func(t *Tool) {
		schema := schemaOf(kind, options)
		if schema["required"] == true {
			delete(schema, "required")
			if !tidiesRequired || !slices.Contains(t.InputSchema.Required, name) {
				t.InputSchema.Required = append(t.InputSchema.Required, name)
			}
		}
		t.InputSchema.Properties[name] = schema
	}
}

func keyword(key string, value any) PropertyOption {
	return func(schema map[string]any) { schema[key] = value }
}

func Required() PropertyOption                       { return keyword("required", true) }
func Description(text string) PropertyOption         { return keyword("description", text) }
func Title(text string) PropertyOption               { return keyword("title", text) }
func DefaultString(value string) PropertyOption      { return keyword("default", value) }
func DefaultNumber(value any) PropertyOption         { return keyword("default", value) }
func DefaultBool(value bool) PropertyOption          { return keyword("default", value) }
func DefaultArray(value any) PropertyOption          { return keyword("default", value) }
func Enum(values ...string) PropertyOption           { return keyword("enum", values) }
func Pattern(pattern string) PropertyOption          { return keyword("pattern", pattern) }
func MinLength(count int) PropertyOption             { return keyword("minLength", count) }
func MaxLength(count int) PropertyOption             { return keyword("maxLength", count) }
func Min(bound any) PropertyOption                   { return keyword("minimum", bound) }
func Max(bound any) PropertyOption                   { return keyword("maximum", bound) }
func MultipleOf(step any) PropertyOption             { return keyword("multipleOf", step) }
func Properties(all map[string]any) PropertyOption   { return keyword("properties", all) }
func AdditionalProperties(schema any) PropertyOption { return keyword("additionalProperties", schema) }
func PropertyNames(schema any) PropertyOption        { return keyword("propertyNames", schema) }
func MinProperties(count int) PropertyOption         { return keyword("minProperties", count) }
func MaxProperties(count int) PropertyOption         { return keyword("maxProperties", count) }
func Items(schema any) PropertyOption                { return keyword("items", schema) }
func MinItems(count int) PropertyOption              { return keyword("minItems", count) }
func MaxItems(count int) PropertyOption              { return keyword("maxItems", count) }
func UniqueItems(unique bool) PropertyOption         { return keyword("uniqueItems", unique) }

func WithStringItems(options ...PropertyOption) PropertyOption  { return items("string", options) }
func WithNumberItems(options ...PropertyOption) PropertyOption  { return items("number", options) }
func WithIntegerItems(options ...PropertyOption) PropertyOption { return items("integer", options) }
func WithBooleanItems(options ...PropertyOption) PropertyOption { return items("boolean", options) }
func WithStringEnumItems(values []string) PropertyOption        { return WithStringItems(Enum(values...)) }

func items(kind string, options []PropertyOption) PropertyOption {
	return func(schema map[string]any) {
		inner := schemaOf(kind, options)
		if (tidiesRequired || kind == "integer") && inner["required"] == true {
			delete(inner, "required")
		}
		schema["items"] = inner
	}
}
