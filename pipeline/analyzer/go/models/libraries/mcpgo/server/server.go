// Package server models the server of mark3labs/mcp-go.
package server

import (
	"context"
	"slices"

	"models/host"
	"models/libraries/mcpgo/mcp"
)

type ServerTool struct {
	Tool    mcp.Tool
	Handler any
}

type ServerTaskTool = ServerTool

type ServerPrompt struct {
	Prompt  mcp.Prompt
	Handler any
}

type ServerResource struct {
	Resource mcp.Resource
	Handler  any
}

type ServerResourceTemplate struct {
	Template mcp.ResourceTemplate
	Handler  any
}

type MCPServer struct {
	identity      map[string]any
	instructions  string
	tools         map[string]*ServerTool
	prompts       map[string]mcp.Prompt
	resources     map[string]mcp.Resource
	templates     map[any]mcp.ResourceTemplate
	toolFilters   []ToolFilterFunc
	promptFilters []func(context.Context, []mcp.Prompt) []mcp.Prompt
	// The innermost first.
	middleware []any
	hooks      *Hooks
	isStrict   bool
	// Why the server may have more than was registered.
	doubt any
}

type (
	ServerOption   func(*MCPServer)
	ToolFilterFunc func(context.Context, []mcp.Tool) []mcp.Tool
)

func NewMCPServer(name, version string, options ...ServerOption) *MCPServer {
	s := &MCPServer{identity: map[string]any{"name": name, "version": version}}
	s.SetTools()
	s.SetPrompts()
	s.SetResources()
	s.SetResourceTemplates()
	host.RegisterServer(s)
	for _, option := range options {
		option(s)
	}
	return s
}

func (s *MCPServer) AddTool(tool mcp.Tool, handler any)     { s.AddTools(ServerTool{tool, handler}) }
func (s *MCPServer) AddTaskTool(tool mcp.Tool, handler any) { s.AddTool(tool, handler) }
func (s *MCPServer) AddTaskTools(all ...ServerTool)         { s.AddTools(all...) }
func (s *MCPServer) AddPrompt(prompt mcp.Prompt, _ any)     { s.prompts[prompt.Name] = prompt }
func (s *MCPServer) AddResource(r mcp.Resource, _ any)      { s.resources[r.URI] = r }
func (s *MCPServer) RemoveResource(uri string)              { delete(s.resources, uri) }
func (s *MCPServer) DeleteTools(names ...string)            { remove(s.tools, names) }
func (s *MCPServer) DeletePrompts(names ...string)          { remove(s.prompts, names) }
func (s *MCPServer) DeleteResources(uris ...string)         { remove(s.resources, uris) }
func (s *MCPServer) GetHooks() *Hooks                       { return s.hooks }
func (s *MCPServer) Use(all ...any)                         { s.middleware = append(all, s.middleware...) }
func (s *MCPServer) EnableSampling()                        {}
func (s *MCPServer) AddNotificationHandler(string, any)     {}

func (s *MCPServer) AddResourceTemplate(t mcp.ResourceTemplate, _ any) {
	s.templates[host.Tree(t.URITemplate)] = t
}

func remove[T any](entries map[string]T, keys []string) {
	for _, key := range keys {
		delete(entries, key)
	}
}

func (s *MCPServer) AddTools(all ...ServerTool) {
	for _, entry := range all {
		if s.isStrict && entry.Tool.InputSchema.AdditionalProperties == nil {
			entry.Tool.InputSchema.AdditionalProperties = false
		}
		host.Register(s.tools, entry.Tool.Name, &entry)
	}
}

func (s *MCPServer) AddPrompts(all ...ServerPrompt) {
	for _, entry := range all {
		s.AddPrompt(entry.Prompt, nil)
	}
}

func (s *MCPServer) AddResources(all ...ServerResource) {
	for _, entry := range all {
		s.AddResource(entry.Resource, nil)
	}
}

func (s *MCPServer) AddResourceTemplates(all ...ServerResourceTemplate) {
	for _, entry := range all {
		s.AddResourceTemplate(entry.Template, nil)
	}
}

func (s *MCPServer) SetTools(all ...ServerTool) {
	s.tools = map[string]*ServerTool{}
	s.AddTools(all...)
}

func (s *MCPServer) SetPrompts(all ...ServerPrompt) {
	s.prompts = map[string]mcp.Prompt{}
	s.AddPrompts(all...)
}

func (s *MCPServer) SetResources(all ...ServerResource) {
	s.resources = map[string]mcp.Resource{}
	s.AddResources(all...)
}

func (s *MCPServer) SetResourceTemplates(all ...ServerResourceTemplate) {
	s.templates = map[any]mcp.ResourceTemplate{}
	s.AddResourceTemplates(all...)
}

func (s *MCPServer) AddSessionTool(string, mcp.Tool, any) error { return s.AddSessionTools() }

func (s *MCPServer) AddSessionTools(...any) error {
	s.doubt = host.Unknown[any](host.RunTimeInput, "tools are added to each client's connection")
	return nil
}

func (s *MCPServer) GetTool(name string) *ServerTool {
	if entry, ok := s.tools[name]; ok {
		copied := *entry
		return &copied
	}
	return nil
}

func (s *MCPServer) ListTools() map[string]*ServerTool {
	all := map[string]*ServerTool{}
	for name, entry := range s.tools {
		copied := *entry
		all[name] = &copied
	}
	return all
}

func (s *MCPServer) info() any {
	info := map[string]any{"serverInfo": s.identity}
	if host.IsUnknown(s.instructions) || s.instructions != "" {
		info["instructions"] = s.instructions
	}
	return host.Tree(info)
}

func (s *MCPServer) list(kind string) any {
	ctx := context.Background()
	switch kind {
	case "tools":
		return host.Tree(s.listTools(ctx))
	case "prompts":
		prompts := host.Ordered(s.prompts)
		for _, filter := range s.promptFilters {
			prompts = filter(ctx, prompts)
		}
		return host.Tree(prompts)
	case "resources":
		return host.Tree(host.Ordered(s.resources))
	}
	return host.Tree(host.Ordered(s.templates))
}

func (s *MCPServer) call(name string, arguments any) {
	handler := s.tools[name].Handler
	for _, wrap := range s.middleware {
		handler = host.As[func(any) any](wrap)(handler)
	}
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}}
	host.As[mcp.Handler](handler)(context.Background(), request)
}

func (s *MCPServer) listTools(ctx context.Context) []mcp.Tool {
	hooks, request := s.hooks, host.Unknown[any](host.RunTimeInput, "depends on the client's request")
	if hooks == nil {
		hooks = &Hooks{}
	}
	for _, hook := range slices.Concat(hooks.OnRegisterSession, hooks.OnRequestInitialization, hooks.OnBeforeAny,
		hooks.OnBeforeInitialize, hooks.OnSuccess, hooks.OnAfterInitialize, hooks.OnBeforeListTools) {
		hook(ctx, request)
	}
	result := &mcp.ListToolsResult{Tools: []mcp.Tool{}}
	for _, entry := range host.Ordered(s.tools) {
		result.Tools = append(result.Tools, entry.Tool)
	}
	for _, filter := range s.toolFilters {
		result.Tools = filter(ctx, result.Tools)
	}
	for _, hook := range hooks.OnAfterListTools {
		hook(ctx, request, request, result)
	}
	if host.IsUnknown(s.doubt) {
		return append(result.Tools, host.Like[mcp.Tool](s.doubt))
	}
	return result.Tools
}
