package server

import (
	"context"

	"models/libraries/mcpgo/mcp"
)

func WithInstructions(text string) ServerOption  { return func(s *MCPServer) { s.instructions = text } }
func WithHooks(hooks *Hooks) ServerOption        { return func(s *MCPServer) { s.hooks = hooks } }
func WithStrictInputSchemaDefault() ServerOption { return func(s *MCPServer) { s.isStrict = true } }
func WithTitle(text string) ServerOption         { return identified("title", text) }
func WithDescription(text string) ServerOption   { return identified("description", text) }
func WithWebsiteURL(text string) ServerOption    { return identified("websiteUrl", text) }
func WithIcons(icons ...mcp.Icon) ServerOption   { return identified("icons", icons) }

func identified(key string, value any) ServerOption {
	return func(s *MCPServer) { s.identity[key] = value }
}

func WithToolFilter(filter ToolFilterFunc) ServerOption {
	return func(s *MCPServer) { s.toolFilters = append(s.toolFilters, filter) }
}

func WithPromptFilter(filter func(context.Context, []mcp.Prompt) []mcp.Prompt) ServerOption {
	return func(s *MCPServer) { s.promptFilters = append(s.promptFilters, filter) }
}

func WithToolHandlerMiddleware(wrap any) ServerOption {
	return func(s *MCPServer) { s.Use(wrap) }
}

func idle(...any) ServerOption { return func(*MCPServer) {} }

// These have no bearing on the lists.
var (
	WithToolCapabilities, WithPromptCapabilities, WithResourceCapabilities, WithTaskCapabilities = idle, idle, idle, idle
	WithLogging, WithLogger, WithRecovery, WithResourceRecovery, WithPaginationLimit             = idle, idle, idle, idle, idle
	WithResourceHandlerMiddleware, WithPromptHandlerMiddleware                                   = idle, idle
	WithElicitation, WithRoots, WithCompletions, WithExperimental, WithExtensions                = idle, idle, idle, idle, idle
	WithPromptCompletionProvider, WithResourceCompletionProvider, WithTaskHooks                  = idle, idle, idle
	WithInputSchemaValidation, WithOutputSchemaValidation, WithMaxConcurrentTasks                = idle, idle, idle
	WithTracer, WithPropagator, WithMetaPropagator, WithCacheHints, WithMethodCacheHints         = idle, idle, idle, idle, idle
	WithToolResultSizeLimit, WithLegacyServerInitiatedRequests                                   = idle, idle
)

// Hooks has those that may change what is listed.
type Hooks struct {
	OnRegisterSession, OnAfterInitialize, OnBeforeListTools, OnAfterListTools []func(...any)
	OnBeforeAny, OnBeforeInitialize, OnRequestInitialization, OnSuccess       []func(...any)
}

func (h *Hooks) AddOnRegisterSession(hook func(...any)) {
	h.OnRegisterSession = append(h.OnRegisterSession, hook)
}

func (h *Hooks) AddAfterInitialize(hook func(...any)) {
	h.OnAfterInitialize = append(h.OnAfterInitialize, hook)
}

func (h *Hooks) AddBeforeListTools(hook func(...any)) {
	h.OnBeforeListTools = append(h.OnBeforeListTools, hook)
}

func (h *Hooks) AddAfterListTools(hook func(...any)) {
	h.OnAfterListTools = append(h.OnAfterListTools, hook)
}

func (h *Hooks) AddBeforeAny(hook func(...any)) {
	h.OnBeforeAny = append(h.OnBeforeAny, hook)
}

func (h *Hooks) AddBeforeInitialize(hook func(...any)) {
	h.OnBeforeInitialize = append(h.OnBeforeInitialize, hook)
}

func (h *Hooks) AddOnRequestInitialization(hook func(...any)) {
	h.OnRequestInitialization = append(h.OnRequestInitialization, hook)
}

func (h *Hooks) AddOnSuccess(hook func(...any)) {
	h.OnSuccess = append(h.OnSuccess, hook)
}
