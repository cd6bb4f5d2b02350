package mcp

import (
	"context"

	"models/host"
)

type CallToolResult struct{}

type CallToolParams struct {
	Name      string
	Arguments any
}

type CallToolRequest struct {
	Params CallToolParams
}

func (r CallToolRequest) GetArguments() map[string]any {
	return host.As[map[string]any](r.Params.Arguments)
}
func (r CallToolRequest) GetRawArguments() any { return r.Params.Arguments }

func (r CallToolRequest) BindArguments(target any) error {
	host.Decode(r.Params.Arguments, target)
	return nil
}

// get gives an argument as the type that the caller expects: its schema allows no other.
func get[T any](r CallToolRequest, key string, fallback T) T {
	if value, ok := r.GetArguments()[key]; ok {
		return host.As[T](value)
	}
	return fallback
}

func require[T any](r CallToolRequest, key string) (T, error) {
	var zero T
	return get(r, key, zero), host.Unknown[error](host.RunTimeInput, "depends on the arguments")
}

func (r CallToolRequest) GetString(key, fallback string) string         { return get(r, key, fallback) }
func (r CallToolRequest) GetInt(key string, fallback int) int           { return get(r, key, fallback) }
func (r CallToolRequest) GetFloat(key string, fallback float64) float64 { return get(r, key, fallback) }
func (r CallToolRequest) GetBool(key string, fallback bool) bool        { return get(r, key, fallback) }
func (r CallToolRequest) GetStringSlice(key string, fallback []string) []string {
	return get(r, key, fallback)
}

func (r CallToolRequest) RequireString(key string) (string, error) { return require[string](r, key) }
func (r CallToolRequest) RequireInt(key string) (int, error)       { return require[int](r, key) }
func (r CallToolRequest) RequireFloat(key string) (float64, error) { return require[float64](r, key) }
func (r CallToolRequest) RequireBool(key string) (bool, error)     { return require[bool](r, key) }
func (r CallToolRequest) RequireStringSlice(key string) ([]string, error) {
	return require[[]string](r, key)
}

func ParseString(r CallToolRequest, key, fallback string) string    { return get(r, key, fallback) }
func ParseArgument(r CallToolRequest, key string, fallback any) any { return get(r, key, fallback) }

type Handler = func(context.Context, CallToolRequest) (*CallToolResult, error)

func NewTypedToolHandler[T any](handler func(context.Context, CallToolRequest, T) (*CallToolResult, error)) Handler {
	return func(ctx context.Context, request CallToolRequest) (*CallToolResult, error) {
		var arguments T
		host.Decode(request.Params.Arguments, &arguments)
		return handler(ctx, request, arguments)
	}
}

func NewStructuredToolHandler[T, R any](handler func(context.Context, CallToolRequest, T) (R, error)) Handler {
	return NewTypedToolHandler(func(ctx context.Context, request CallToolRequest, arguments T) (*CallToolResult, error) {
		_, err := handler(ctx, request, arguments)
		return &CallToolResult{}, err
	})
}
