// Each tool's description is what a piece of Go computes.
package main

import (
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	_ "example.test/language/internal/facts"
	"example.test/language/internal/registry"
)

func main() {
	s := server.NewMCPServer("language", "1.0.0")
	for name, fact := range registry.All {
		s.AddTool(mcp.NewTool(name, mcp.WithDescription(fact())), nil)
	}
	server.ServeStdio(s)
}
