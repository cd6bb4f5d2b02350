package mcp

import "models/libraries/uritemplate"

type Prompt struct {
	Meta        *Meta            `json:"_meta,omitempty"`
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
	Icons       []Icon           `json:"icons,omitempty"`
}

type PromptArgument struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

type (
	PromptOption           func(*Prompt)
	ArgumentOption         func(*PromptArgument)
	ResourceOption         func(*Resource)
	ResourceTemplateOption func(*ResourceTemplate)
)

func NewPrompt(name string, options ...PromptOption) Prompt {
	return apply(&Prompt{Name: name}, options)
}

func WithPromptDescription(text string) PromptOption { return func(p *Prompt) { p.Description = text } }
func WithPromptTitle(text string) PromptOption       { return func(p *Prompt) { p.Title = text } }
func WithPromptIcons(icons ...Icon) PromptOption     { return func(p *Prompt) { p.Icons = icons } }
func ArgumentDescription(text string) ArgumentOption {
	return func(a *PromptArgument) { a.Description = text }
}
func ArgumentTitle(text string) ArgumentOption { return func(a *PromptArgument) { a.Title = text } }
func RequiredArgument() ArgumentOption         { return func(a *PromptArgument) { a.Required = true } }

func WithArgument(name string, options ...ArgumentOption) PromptOption {
	return func(p *Prompt) { p.Arguments = append(p.Arguments, apply(&PromptArgument{Name: name}, options)) }
}

type Role string

const RoleUser, RoleAssistant Role = "user", "assistant"

type Annotations struct {
	Audience []Role `json:"audience,omitempty"`
	// A number before 0.44, and a pointer to one since.
	Priority     any    `json:"priority,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

type Annotated struct {
	Annotations *Annotations `json:"annotations,omitempty"`
}

func annotated(audience []Role, priority float64, modified []string) Annotated {
	made := &Annotations{Audience: audience, LastModified: append(modified, "")[0]}
	if priority != 0 || since("v0.44.0") {
		made.Priority = priority
	}
	return Annotated{made}
}

type Resource struct {
	Annotated
	Meta        *Meta  `json:"_meta,omitempty"`
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MIMEType    string `json:"mimeType,omitempty"`
	Icons       []Icon `json:"icons,omitempty"`
	Size        *int64 `json:"size,omitempty"`
}

func NewResource(uri, name string, options ...ResourceOption) Resource {
	return apply(&Resource{URI: uri, Name: name}, options)
}

func WithResourceDescription(text string) ResourceOption {
	return func(r *Resource) { r.Description = text }
}
func WithResourceTitle(text string) ResourceOption   { return func(r *Resource) { r.Title = text } }
func WithMIMEType(text string) ResourceOption        { return func(r *Resource) { r.MIMEType = text } }
func WithResourceIcons(icons ...Icon) ResourceOption { return func(r *Resource) { r.Icons = icons } }

func WithAnnotations(audience []Role, priority float64, modified ...string) ResourceOption {
	return func(r *Resource) { r.Annotated = annotated(audience, priority, modified) }
}

type URITemplate struct{ *uritemplate.Template }

func (t *URITemplate) Wire() any { return t.Raw() }

type ResourceTemplate struct {
	Annotated
	Meta        *Meta        `json:"_meta,omitempty"`
	URITemplate *URITemplate `json:"uriTemplate"`
	Name        string       `json:"name"`
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	MIMEType    string       `json:"mimeType,omitempty"`
	Icons       []Icon       `json:"icons,omitempty"`
}

func NewResourceTemplate(template, name string, options ...ResourceTemplateOption) ResourceTemplate {
	return apply(&ResourceTemplate{URITemplate: &URITemplate{uritemplate.MustNew(template)}, Name: name}, options)
}

func WithTemplateDescription(text string) ResourceTemplateOption {
	return func(t *ResourceTemplate) { t.Description = text }
}

func WithTemplateTitle(text string) ResourceTemplateOption {
	return func(t *ResourceTemplate) { t.Title = text }
}

func WithTemplateMIMEType(text string) ResourceTemplateOption {
	return func(t *ResourceTemplate) { t.MIMEType = text }
}

func WithTemplateIcons(icons ...Icon) ResourceTemplateOption {
	return func(t *ResourceTemplate) { t.Icons = icons }
}

func WithTemplateAnnotations(audience []Role, priority float64, modified ...string) ResourceTemplateOption {
	return func(t *ResourceTemplate) { t.Annotated = annotated(audience, priority, modified) }
}
