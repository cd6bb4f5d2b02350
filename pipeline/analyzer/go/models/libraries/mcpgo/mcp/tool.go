// Package mcp models the definitions of mark3labs/mcp-go.
package mcp

import (
	"encoding/json"
	"maps"

	"models/host"
)

func since(version string) bool { return host.Since("mcpgo", version) }

var (
	sendsAnnotations     = since("v0.21.0")
	keepsEmptyProperties = since("v0.25.0") || (since("v0.9.0") && !since("v0.21.0"))
	sendsFalseHints      = since("v0.27.0")
	sendsMeta            = since("v0.42.0")
	omitsEmptyHints      = since("v1.6.0")
	// From 0.39 to 0.43 the method that kept an empty `properties` was not on the type that a tool holds.
	losesOwnEncoding  = since("v0.39.0") && !since("v0.44.0")
	alwaysSendsOutput = since("v0.39.0") && !since("v0.39.1")
	alwaysSendsLists  = since("v0.44.0")
	keepsOtherFields  = since("v1.4.0")
)

type Tool struct {
	Meta            *Meta            `json:"_meta,omitempty"`
	Name            string           `json:"name"`
	Title           string           `json:"title,omitempty"`
	Description     string           `json:"description,omitempty"`
	InputSchema     ToolInputSchema  `json:"-"`
	RawInputSchema  json.RawMessage  `json:"-"`
	OutputSchema    ToolOutputSchema `json:"-"`
	RawOutputSchema json.RawMessage  `json:"-"`
	Annotations     ToolAnnotation   `json:"-"`
	DeferLoading    bool             `json:"defer_loading,omitempty"`
	Icons           []Icon           `json:"icons,omitempty"`
	Execution       *ToolExecution   `json:"execution,omitempty"`
}

type toolFields Tool

func (t Tool) GetName() string              { return t.Name }
func (t Tool) MarshalJSON() ([]byte, error) { return json.Marshal(t.Wire()) }

func (t Tool) Wire() any {
	tree := host.As[map[string]any](host.Tree(toolFields(t)))
	if !sendsMeta {
		delete(tree, "_meta")
	}
	if tree["inputSchema"] = t.InputSchema; host.IsUnknown(t.RawInputSchema) || t.RawInputSchema != nil {
		if tree["inputSchema"] = t.RawInputSchema; t.InputSchema.Type != "" {
			tree["inputSchema"] = host.Unknown[any](host.Failure, "the tool has both InputSchema and RawInputSchema, so listing fails")
		}
	}
	if host.IsUnknown(t.RawOutputSchema) || t.RawOutputSchema != nil {
		tree["outputSchema"] = t.RawOutputSchema
	} else if t.OutputSchema.Type != "" || t.OutputSchema.Types != nil || alwaysSendsOutput {
		tree["outputSchema"] = t.OutputSchema
	}
	if sendsAnnotations && !(omitsEmptyHints && t.Annotations == ToolAnnotation{}) {
		tree["annotations"] = t.Annotations
	}
	return tree
}

func (t *Tool) FromWire(tree any) error {
	if host.IsUnknown(tree) {
		host.Forget(t, tree)
		return nil
	}
	fields := host.As[map[string]any](tree)
	host.Decode(tree, (*toolFields)(t))
	host.Decode(fields["inputSchema"], &t.InputSchema)
	host.Decode(fields["outputSchema"], &t.OutputSchema)
	host.Decode(fields["annotations"], &t.Annotations)
	return nil
}

// ToolAnnotation had plain booleans before 0.27. The evaluator lets them stand in these fields.
type ToolAnnotation struct {
	Title           string `json:"title,omitempty"`
	ReadOnlyHint    *bool  `json:"readOnlyHint,omitempty"`
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	IdempotentHint  *bool  `json:"idempotentHint,omitempty"`
	OpenWorldHint   *bool  `json:"openWorldHint,omitempty"`
}

type annotationFields ToolAnnotation

func (a ToolAnnotation) Wire() any {
	tree := host.As[map[string]any](host.Tree(annotationFields(a)))
	if !sendsFalseHints {
		maps.DeleteFunc(tree, func(_ string, hint any) bool { return hint == false })
	}
	return tree
}

type (
	ToolInputSchema  = ToolArgumentsSchema
	ToolOutputSchema = ToolArgumentsSchema
)

type ToolArgumentsSchema struct {
	Defs                 map[string]any `json:"$defs,omitempty"`
	Type                 string         `json:"type"`
	Properties           map[string]any `json:"properties,omitempty"`
	Required             []string       `json:"required,omitempty"`
	AdditionalProperties any            `json:"additionalProperties,omitempty"`
	Types                []string       `json:"-"`
	AdditionalFields     map[string]any `json:"-"`
	PropertyOrder        []string       `json:"-"`
}

type schemaFields ToolArgumentsSchema

func (s ToolArgumentsSchema) MarshalJSON() ([]byte, error) { return json.Marshal(s.Wire()) }

func (s ToolArgumentsSchema) Wire() any {
	tree := host.As[map[string]any](host.Tree(schemaFields(s)))
	for key, value := range s.AdditionalFields {
		if !isField(key) {
			tree[key] = value
		}
	}
	if s.Types != nil && s.Type == "" {
		tree["type"] = s.Types
	}
	if _, ok := tree["properties"]; !ok && (alwaysSendsLists || (keepsEmptyProperties && !losesOwnEncoding && s.Properties != nil)) {
		tree["properties"] = map[string]any{}
	} else if !ok && keepsEmptyProperties && !sendsAnnotations {
		tree["properties"] = nil
	}
	if _, ok := tree["required"]; !ok && alwaysSendsLists {
		tree["required"] = []string{}
	}
	return tree
}

func isField(key string) bool {
	return key == "$defs" || key == "type" || key == "properties" || key == "required" || key == "additionalProperties"
}

func (s *ToolArgumentsSchema) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, s) }

func (s *ToolArgumentsSchema) FromWire(tree any) error {
	host.Decode(tree, (*schemaFields)(s))
	if !alwaysSendsLists {
		s.AdditionalProperties = nil
	}
	if host.IsUnknown(tree) {
		return nil
	}
	for key, value := range host.As[map[string]any](tree) {
		if key == "definitions" && since("v0.43.1") {
			host.Doubt(s, host.Unknown[any](host.Unmodelled, "the move from `definitions` to `$defs` is not modelled"))
		} else if keepsOtherFields && !isField(key) {
			if s.AdditionalFields == nil {
				s.AdditionalFields = map[string]any{}
			}
			s.AdditionalFields[key] = value
		}
	}
	return nil
}

type TaskSupport string

const (
	TaskSupportForbidden TaskSupport = "forbidden"
	TaskSupportOptional  TaskSupport = "optional"
	TaskSupportRequired  TaskSupport = "required"
)

type ToolExecution struct {
	TaskSupport TaskSupport `json:"taskSupport,omitempty"`
}

type Icon struct {
	Src      string   `json:"src"`
	MIMEType string   `json:"mimeType,omitempty"`
	Sizes    []string `json:"sizes,omitempty"`
	Theme    string   `json:"theme,omitempty"`
}

const IconThemeLight, IconThemeDark = "light", "dark"

type Meta struct {
	ProgressToken    any
	AdditionalFields map[string]any
}

func NewMetaFromMap(fields map[string]any) *Meta { return &Meta{AdditionalFields: fields} }

func (m *Meta) Wire() any {
	tree := map[string]any{}
	if m.ProgressToken != nil {
		tree["progressToken"] = m.ProgressToken
	}
	maps.Copy(tree, m.AdditionalFields)
	return tree
}

func (m *Meta) FromWire(tree any) error {
	host.Decode(tree, &m.AdditionalFields)
	return nil
}

type ListToolsResult struct{ Tools []Tool }
