// Package mcp models the official Go SDK.
package mcp

import "models/host"

var sendsFalseHints = host.Since("gosdk", "v1.7.0")

type Meta map[string]any

type Role string

type IconTheme string

const IconThemeLight, IconThemeDark IconTheme = "light", "dark"

type Icon struct {
	Source   string    `json:"src"`
	MIMEType string    `json:"mimeType,omitempty"`
	Sizes    []string  `json:"sizes,omitempty"`
	Theme    IconTheme `json:"theme,omitempty"`
}

type Implementation struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Version     string `json:"version"`
	WebsiteURL  string `json:"websiteUrl,omitempty"`
	Icons       []Icon `json:"icons,omitempty"`
}

type Tool struct {
	Meta         `json:"_meta,omitempty"`
	Name         string           `json:"name"`
	Title        string           `json:"title,omitempty"`
	Description  string           `json:"description,omitempty"`
	InputSchema  any              `json:"inputSchema"`
	OutputSchema any              `json:"outputSchema,omitempty"`
	Annotations  *ToolAnnotations `json:"annotations,omitempty"`
	Icons        []Icon           `json:"icons,omitempty"`
}

type ToolAnnotations struct {
	Title           string `json:"title,omitempty"`
	ReadOnlyHint    bool   `json:"readOnlyHint,omitempty"`
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	IdempotentHint  bool   `json:"idempotentHint,omitempty"`
	OpenWorldHint   *bool  `json:"openWorldHint,omitempty"`
}

type annotationFields ToolAnnotations

func (a ToolAnnotations) Wire() any {
	tree := host.As[map[string]any](host.Tree(annotationFields(a)))
	if sendsFalseHints {
		tree["readOnlyHint"], tree["idempotentHint"] = a.ReadOnlyHint, a.IdempotentHint
	}
	return tree
}

type Prompt struct {
	Meta        `json:"_meta,omitempty"`
	Name        string            `json:"name"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Arguments   []*PromptArgument `json:"arguments,omitempty"`
	Icons       []Icon            `json:"icons,omitempty"`
}

type PromptArgument struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

type Annotations struct {
	Audience     []Role  `json:"audience,omitempty"`
	LastModified string  `json:"lastModified,omitempty"`
	Priority     float64 `json:"priority,omitempty"`
}

type Resource struct {
	Meta        `json:"_meta,omitempty"`
	URI         string       `json:"uri"`
	Name        string       `json:"name"`
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	MIMEType    string       `json:"mimeType,omitempty"`
	Size        int64        `json:"size,omitempty"`
	Annotations *Annotations `json:"annotations,omitempty"`
	Icons       []Icon       `json:"icons,omitempty"`
}

type ResourceTemplate struct {
	Meta        `json:"_meta,omitempty"`
	URITemplate string       `json:"uriTemplate"`
	Name        string       `json:"name"`
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	MIMEType    string       `json:"mimeType,omitempty"`
	Annotations *Annotations `json:"annotations,omitempty"`
	Icons       []Icon       `json:"icons,omitempty"`
}

type (
	ListToolsResult             struct{ Tools []*Tool }
	ListPromptsResult           struct{ Prompts []*Prompt }
	ListResourcesResult         struct{ Resources []*Resource }
	ListResourceTemplatesResult struct{ ResourceTemplates []*ResourceTemplate }

	CallToolResult struct{}
	CallToolParams struct{}

	InitializedParams           page
	ListToolsParams             page
	ListPromptsParams           page
	ListResourcesParams         page
	ListResourceTemplatesParams page

	CallToolParamsFor[In any]  struct{}
	CallToolResultFor[Out any] struct{}
)

type (
	Request any
	Result  any
	Params  any
)

type CallToolParamsRaw struct {
	Name      string
	Arguments []byte
}

type ServerRequest[P any] struct {
	Session *ServerSession
	Params  P
	Extra   any
}

func (r *ServerRequest[P]) ProtocolVersion() string {
	return r.Session.InitializeParams().ProtocolVersion
}

func (r *ServerRequest[P]) ClientCapabilities() *ClientCapabilities { return &ClientCapabilities{} }

func (r *ServerRequest[P]) GetParams() Params { return r.Params }
func (r *ServerRequest[P]) GetSession() any   { return r.Session }
func (r *ServerRequest[P]) GetExtra() any     { return r.Extra }

type (
	CallToolRequest    = ServerRequest[*CallToolParamsRaw]
	InitializeRequest  = ServerRequest[*InitializeParams]
	InitializedRequest = ServerRequest[*InitializedParams]
	ListToolsRequest   = ServerRequest[*ListToolsParams]
)

type page struct {
	Meta
	Cursor string
}

func (m Meta) GetMeta() map[string]any { return m }

type InitializeParams struct {
	Meta
	ProtocolVersion string
	Capabilities    *ClientCapabilities
	ClientInfo      *Implementation
}

type ClientCapabilities struct {
	Experimental, Extensions map[string]any
	Elicitation, Sampling    any
}

type InitializeResult struct {
	Instructions string          `json:"instructions,omitempty"`
	ServerInfo   *Implementation `json:"serverInfo"`
}
