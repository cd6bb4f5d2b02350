package mcp

import (
	"encoding/json"
	"reflect"
	"strings"

	"models/host"
	google "models/libraries/google/jsonschema"
	invopop "models/libraries/invopop"
)

var (
	infersWithGoogle = since("v0.46.0")
	readsOwnTags     = since("v0.57.0")
	readsNestedTags  = since("v0.58.0")
	followsEncoding  = since("v1.6.0")
)

func WithInputSchema[T any]() ToolOption {
	return func(t *Tool) {
		if schema, ok := infer(reflect.TypeFor[T]()); ok {
			t.InputSchema.Type, t.RawInputSchema = "", schema
		}
	}
}

func WithOutputSchema[T any]() ToolOption {
	return func(t *Tool) {
		if schema, ok := infer(reflect.TypeFor[T]()); ok && !since("v0.39.0") {
			t.RawOutputSchema = schema
		} else if ok {
			tree, _ := host.Parse(schema)
			if fields, isObject := tree.(map[string]any); host.IsUnknown(tree) {
				t.RawOutputSchema = schema
				return
			} else if _, hasTypes := fields["type"].([]any); !isObject || (hasTypes && !keepsOtherFields) {
				t.RawOutputSchema = host.Unknown[[]byte](host.Unmodelled, "an output schema that is not an object's is not modelled")
				return
			}
			_ = t.OutputSchema.FromWire(tree)
			t.OutputSchema.Type = "object"
		}
	}
}

func WithCachedInputSchema[T any](any) ToolOption  { return WithInputSchema[T]() }
func WithCachedOutputSchema[T any](any) ToolOption { return WithOutputSchema[T]() }

func infer(t reflect.Type) (json.RawMessage, bool) {
	if !infersWithGoogle {
		reflector := invopop.Reflector{DoNotReference: true, Anonymous: true, AllowAdditionalProperties: true}
		schema := reflector.ReflectFromType(t)
		schema.Version = ""
		return host.Marshal(schema, ""), true
	}
	schema, err := google.ForType(t, &google.ForOptions{IgnoreInvalidTypes: true})
	if readsOwnTags && err == google.ErrKeywordInTag && !(readsNestedTags && hasOtherKeywords(t, map[reflect.Type]bool{})) {
		schema, err = rebuild(t, 0), nil
	}
	if err == nil && readsOwnTags {
		annotate(t, schema)
	}
	return host.Marshal(schema, ""), err == nil
}

func unmodelled(what string) *google.Schema {
	return google.Unknown(host.Unknown[any](host.Unmodelled, what+" is not modelled at this version of mcp-go"))
}

func kindOf(t reflect.Type) reflect.Kind {
	if host.IsUnknown(t.Kind()) {
		return reflect.Invalid
	}
	return t.Kind()
}

// hasOtherKeywords tells whether some tag has a keyword other than `enum`, for which mcp-go gives up.
func hasOtherKeywords(t reflect.Type, seen map[reflect.Type]bool) bool {
	switch kindOf(t) {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return hasOtherKeywords(t.Elem(), seen)
	case reflect.Struct:
		if seen[t] {
			return false
		}
		seen[t] = true
		for _, field := range reflect.VisibleFields(t) {
			if name, _ := google.WireName(field); name == "" {
				continue
			}
			for _, part := range strings.Split(field.Tag.Get("jsonschema"), ",") {
				if strings.Contains(part, "=") && !strings.HasPrefix(strings.TrimSpace(part), "enum=") {
					return true
				}
			}
			if hasOtherKeywords(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

// rebuild makes the schema of a type whose tags jsonschema-go refuses.
func rebuild(t reflect.Type, depth int) *google.Schema {
	const mostDepth = 12
	schema, err := google.ForType(t, &google.ForOptions{IgnoreInvalidTypes: true})
	if err == nil {
		return schema
	} else if err != google.ErrKeywordInTag || depth > mostDepth || (depth > 0 && (!readsNestedTags || followsEncoding)) {
		return unmodelled("a nested type with keywords in its tags")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return rebuild(t.Elem(), depth)
	case reflect.Slice, reflect.Array:
		return &google.Schema{Type: "array", Items: rebuild(t.Elem(), depth+1)}
	case reflect.Map:
		return &google.Schema{Type: "object", AdditionalProperties: rebuild(t.Elem(), depth+1)}
	}
	schema = google.Closed()
	schema.Properties = map[string]*google.Schema{}
	for _, field := range reflect.VisibleFields(t) {
		if name, isRequired := google.WireName(field); name != "" && !field.Anonymous {
			if property := rebuild(field.Type, depth+1); property != nil {
				if schema.Properties[name] = property; isRequired {
					schema.Required = append(schema.Required, name)
				}
			}
		}
	}
	return schema
}

// annotate reads descriptions and `enum=` values from the tags.
func annotate(t reflect.Type, schema *google.Schema) {
	if schema == nil {
		return
	}
	switch kindOf(t) {
	case reflect.Pointer:
		annotate(t.Elem(), schema)
	case reflect.Slice, reflect.Array:
		if readsNestedTags {
			annotate(t.Elem(), schema.Items)
		}
	case reflect.Map:
		if readsNestedTags {
			annotate(t.Elem(), schema.AdditionalProperties)
		}
	case reflect.Struct:
		seen := map[string]bool{}
		for _, field := range reflect.VisibleFields(t) {
			name, _ := google.WireName(field)
			isOdd := field.Anonymous && (field.Tag.Get("json") != "" || kindOf(field.Type) != reflect.Struct)
			if isOdd || (followsEncoding && (seen[name] || strings.Contains(field.Tag.Get("json"), ",string"))) {
				*schema = *unmodelled("the field " + field.Name)
				return
			}
			if property := schema.Properties[name]; property != nil && !field.Anonymous {
				seen[name] = true
				if describe(field, property); readsNestedTags {
					annotate(field.Type, property)
				}
			}
		}
	}
}

func describe(field reflect.StructField, property *google.Schema) {
	var prose []string
	for _, part := range strings.Split(field.Tag.Get("jsonschema"), ",") {
		if value, isEnum := strings.CutPrefix(strings.TrimSpace(part), "enum="); isEnum {
			property.Enum = append(property.Enum, value)
		} else if value != "" {
			prose = append(prose, value)
		}
	}
	if text := strings.TrimSpace(field.Tag.Get("jsonschema_description")); text != "" {
		property.Description = text
	} else if len(prose) > 0 {
		property.Description = strings.Join(prose, ", ")
	}
}
