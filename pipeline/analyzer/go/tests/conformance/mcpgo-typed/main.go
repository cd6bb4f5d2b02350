// Schemas from types, hints, filters and hooks.
package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type Crate struct {
	Label  string  `json:"label" jsonschema:"What is written on it"`
	Weight float64 `json:"weight,omitempty"`
}

type Shipment struct {
	Port   string   `json:"port" jsonschema_description:"Where it goes"`
	Crates []Crate  `json:"crates"`
	Rush   *bool    `json:"rush,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

type Booking struct {
	Deck  string `json:"deck" jsonschema:"required,enum=upper,enum=lower,description=Which deck"`
	Count int    `json:"count,omitempty" jsonschema:"minimum=1"`
}

type Berth struct {
	Side string `json:"side" jsonschema:"enum=port,enum=starboard,Which side"`
	Load Crate  `json:"load,omitempty"`
}

func ship(context.Context, mcp.CallToolRequest, Shipment) (*mcp.CallToolResult, error) {
	panic("a tool's body is never evaluated")
}

func main() {
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		for i := range result.Tools {
			result.Tools[i].Description += "[harbour]"
		}
	})
	s := server.NewMCPServer("harbour", "1.0.0", server.WithHooks(hooks), server.WithRecovery(),
		server.WithToolFilter(func(_ context.Context, tools []mcp.Tool) []mcp.Tool {
			return slices.DeleteFunc(tools, func(tool mcp.Tool) bool { return strings.HasPrefix(tool.Name, "crew_") })
		}))
	s.AddTool(mcp.NewTool("ship", mcp.WithInputSchema[Shipment](), mcp.WithOutputSchema[Crate](),
		mcp.WithTitleAnnotation("Ship"), mcp.WithDestructiveHintAnnotation(false), mcp.WithIdempotentHintAnnotation(true),
	), mcp.NewTypedToolHandler(ship))
	s.AddTool(mcp.NewTool("book", mcp.WithInputSchema[Booking](), mcp.WithToolAnnotation(mcp.ToolAnnotation{ReadOnlyHint: mcp.ToBoolPtr(true)})), nil)
	s.AddTool(mcp.NewTool("berth", mcp.WithInputSchema[Berth]()), nil)
	tagged := mcp.NewTool("tag", mcp.WithOpenWorldHintAnnotation(false), mcp.WithReadOnlyHintAnnotation(true),
		mcp.WithArray("names", mcp.WithStringItems(mcp.Required(), mcp.MinLength(2)), mcp.DefaultArray([]string{"a"})),
		mcp.WithArray("sides", mcp.WithStringEnumItems([]string{"port", "starboard"})))
	tagged.Meta = mcp.NewMetaFromMap(map[string]any{"quay": 4})
	s.AddTool(tagged, nil)
	s.AddTool(mcp.NewTool("crew_roster"), nil)
	done := make(chan error, 1)
	go func() { done <- server.NewStdioServer(s).Listen(context.Background(), os.Stdin, os.Stdout) }()
	<-done
	s.AddTool(mcp.NewTool("too_late"), nil)
}
