package mcp

import (
	"context"
	"reflect"

	"models/host"
	"models/libraries/google/jsonschema"
)

// Before 0.3 a handler took the session and its typed parameters.
var takesRequests = host.Since("gosdk", "v0.3.0")

type (
	ToolHandler                 func(context.Context, *CallToolRequest) (*CallToolResult, error)
	ToolHandlerFor[In, Out any] func(context.Context, *CallToolRequest, In) (*CallToolResult, Out, error)
	MethodHandler               func(ctx context.Context, method string, request Request) (Result, error)
	Middleware                  func(MethodHandler) MethodHandler
)

type ServerOptions struct {
	Instructions       string
	InitializedHandler func(context.Context, any)
}

type Server struct {
	identity   *Implementation
	options    ServerOptions
	tools      map[string]*Tool
	handlers   map[string]any
	prompts    map[string]*Prompt
	resources  map[string]*Resource
	templates  map[string]*ResourceTemplate
	middleware []Middleware
	greeting   *InitializeResult
}

func NewServer(identity *Implementation, options *ServerOptions) *Server {
	s := &Server{
		identity:  identity,
		tools:     map[string]*Tool{},
		handlers:  map[string]any{},
		prompts:   map[string]*Prompt{},
		resources: map[string]*Resource{},
		templates: map[string]*ResourceTemplate{},
	}
	if options != nil {
		s.options = *options
	}
	host.RegisterServer(s)
	return s
}

func AddTool[In, Out any](s *Server, given *Tool, handler ToolHandlerFor[In, Out]) {
	tool, in, out, anything := *given, reflect.TypeFor[In](), reflect.TypeFor[Out](), reflect.TypeFor[any]()
	if !takesRequests {
		host.Doubt(&tool, host.Unknown[any](host.Unmodelled, "schemas are not inferred for releases of the SDK before 0.3"))
		s.AddTool(&tool, nil)
		return
	}
	if tool.InputSchema == nil && in == anything {
		tool.InputSchema = &jsonschema.Schema{Type: "object"}
	} else if tool.InputSchema == nil {
		tool.InputSchema = infer(in)
	}
	if tool.OutputSchema == nil && out != anything {
		tool.OutputSchema = infer(out)
	}
	s.AddTool(&tool, func(ctx context.Context, request *CallToolRequest) (*CallToolResult, error) {
		var input In
		tree, _ := host.Parse(request.Params.Arguments)
		host.Decode(tree, &input)
		result, _, err := handler(ctx, request, input)
		return result, err
	})
}

func infer(t reflect.Type) *jsonschema.Schema {
	if !host.IsUnknown(t.Kind()) && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	schema, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err)
	}
	return schema
}

func (s *Server) AddTool(tool *Tool, handler any) {
	if takesRequests && tool.InputSchema == nil {
		panic("the tool " + tool.Name + " has no input schema")
	}
	host.Register(s.tools, tool.Name, tool)
	if !host.IsUnknown(tool.Name) {
		s.handlers[tool.Name] = handler
	}
}

func (s *Server) AddPrompt(prompt *Prompt, _ any)                { s.prompts[prompt.Name] = prompt }
func (s *Server) AddResource(resource *Resource, _ any)          { s.resources[resource.URI] = resource }
func (s *Server) AddResourceTemplate(t *ResourceTemplate, _ any) { s.templates[t.URITemplate] = t }
func (s *Server) RemoveTools(names ...string)                    { remove(s.tools, names) }
func (s *Server) RemovePrompts(names ...string)                  { remove(s.prompts, names) }
func (s *Server) RemoveResources(uris ...string)                 { remove(s.resources, uris) }
func (s *Server) RemoveResourceTemplates(templates ...string)    { remove(s.templates, templates) }
func (s *Server) AddSendingMiddleware(...Middleware)             {}

func remove[T any](entries map[string]T, keys []string) {
	for _, key := range keys {
		delete(entries, key)
	}
}

// AddReceivingMiddleware keeps the outermost first.
func (s *Server) AddReceivingMiddleware(all ...Middleware) {
	s.middleware = append(all, s.middleware...)
}

func (s *Server) answer(ctx context.Context, method string, request Request) (Result, error) {
	switch method {
	case "initialize":
		return &InitializeResult{Instructions: s.options.Instructions, ServerInfo: s.identity}, nil
	case "notifications/initialized":
		if s.options.InitializedHandler != nil {
			s.options.InitializedHandler(ctx, request)
		}
		return nil, nil
	case "tools/call":
		call := host.As[*CallToolRequest](request)
		return host.As[ToolHandler](s.handlers[call.Params.Name])(ctx, call)
	case "tools/list":
		return &ListToolsResult{host.Ordered(s.tools)}, nil
	case "prompts/list":
		return &ListPromptsResult{host.Ordered(s.prompts)}, nil
	case "resources/list":
		return &ListResourcesResult{host.Ordered(s.resources)}, nil
	}
	return &ListResourceTemplatesResult{host.Ordered(s.templates)}, nil
}

// from gives the handler made of the middleware from a position on. It chooses each layer as it is called,
// so that one which may be absent gives two answers to merge, not two functions.
func (s *Server) from(first int) MethodHandler {
	return func(ctx context.Context, method string, request Request) (Result, error) {
		for at, wrap := range s.middleware {
			if at >= first && takesRequests {
				return wrap(s.from(at+1))(ctx, method, request)
			}
		}
		return s.answer(ctx, method, request)
	}
}

func ask[R, P any](s *Server, method string, params *P) *R {
	result, err := s.from(0)(context.Background(), method, &ServerRequest[*P]{Session: &ServerSession{}, Params: params})
	if !host.IsUnknown(err) && err != nil {
		panic(err)
	}
	return host.As[*R](result)
}

func (s *Server) greet() *InitializeResult {
	if s.greeting == nil {
		s.greeting = ask[InitializeResult](s, "initialize", new(ServerSession).InitializeParams())
		ask[any](s, "notifications/initialized", &InitializedParams{})
	}
	return s.greeting
}

func (s *Server) call(name string, arguments any) {
	params := &CallToolParamsRaw{Name: name, Arguments: host.Marshal(arguments, "")}
	s.from(0)(context.Background(), "tools/call", &CallToolRequest{Session: &ServerSession{}, Params: params})
}

func (s *Server) info() any { return host.Tree(s.greet()) }

func (s *Server) list(kind string) any {
	switch s.greet(); kind {
	case "tools":
		return host.Tree(ask[ListToolsResult](s, "tools/list", &ListToolsParams{}).Tools)
	case "prompts":
		return host.Tree(ask[ListPromptsResult](s, "prompts/list", &ListPromptsParams{}).Prompts)
	case "resources":
		return host.Tree(ask[ListResourcesResult](s, "resources/list", &ListResourcesParams{}).Resources)
	}
	return host.Tree(ask[ListResourceTemplatesResult](s, "resources/templates/list", &ListResourceTemplatesParams{}).ResourceTemplates)
}
