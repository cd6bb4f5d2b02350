package mcp

import (
	"context"

	"models/host"
)

type (
	Transport any

	StdioTransport    struct{}
	IOTransport       struct{ Reader, Writer any }
	InMemoryTransport struct{}
	LoggingTransport  struct{ Transport, Writer any }
)

func NewStdioTransport() *StdioTransport { return &StdioTransport{} }
func NewLoggingTransport(inner, writer any) *LoggingTransport {
	return &LoggingTransport{inner, writer}
}
func NewInMemoryTransports() (client, server *InMemoryTransport) {
	return new(InMemoryTransport), new(InMemoryTransport)
}

type ServerSession struct{}

// InitializeParams describes a client that has no capabilities.
func (*ServerSession) InitializeParams() *InitializeParams {
	name := host.UnknownText(host.Configuration, "depends on the client's name")
	return &InitializeParams{ProtocolVersion: "2025-11-25", Capabilities: &ClientCapabilities{}, ClientInfo: &Implementation{Name: name, Version: name}}
}

func (*ServerSession) Close() error { return nil }

func (*ServerSession) Wait() error {
	host.Park()
	return nil
}

func (s *Server) Connect(_ context.Context, transport Transport, _ ...any) (*ServerSession, error) {
	if _, isInternal := transport.(*InMemoryTransport); host.IsUnknown(isInternal) || !isInternal {
		host.Serve(s, "stdio")
	}
	return &ServerSession{}, nil
}

func (s *Server) Run(ctx context.Context, transport Transport) error {
	session, _ := s.Connect(ctx, transport)
	return session.Wait()
}

type handler struct{}

type (
	StreamableHTTPHandler = handler
	SSEHandler            = handler
)

func NewStreamableHTTPHandler(choose func(any) *Server, _ ...any) *handler {
	return offer(choose, "streamable-http")
}

func NewSSEHandler(choose func(any) *Server, _ ...any) *handler { return offer(choose, "sse") }

func offer(choose func(any) *Server, transport string) *handler {
	host.Offer(func() {
		if s := choose(host.Unknown[any](host.RunTimeInput, "depends on the HTTP request")); s != nil {
			host.Serve(s, transport)
		}
	})
	return &handler{}
}

func NewClient(...any) any {
	host.NoteClient()
	return host.Unknown[any](host.RunTimeInput, "comes from another server")
}
