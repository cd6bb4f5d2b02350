package server

import "models/host"

// transport holds its server in a closure, so handing it to a web framework hands over no way to register.
type transport struct{ serve func() }

type (
	StdioServer          = transport
	SSEServer            = transport
	StreamableHTTPServer = transport
)

func over(s *MCPServer, name string) *transport {
	return &transport{func() { host.Serve(s, name) }}
}

func offered(s *MCPServer, name string) *transport {
	made := over(s, name)
	host.Offer(made.serve)
	return made
}

func ServeStdio(s *MCPServer, _ ...any) error { return NewStdioServer(s).Listen() }

func NewStdioServer(s *MCPServer) *StdioServer       { return over(s, "stdio") }
func NewSSEServer(s *MCPServer, _ ...any) *SSEServer { return offered(s, "sse") }

func NewStreamableHTTPServer(s *MCPServer, _ ...any) *StreamableHTTPServer {
	return offered(s, "streamable-http")
}

func (t *transport) Start(...any) error { return t.Listen() }

func (t *transport) Listen(...any) error {
	t.serve()
	host.Park()
	return nil
}
