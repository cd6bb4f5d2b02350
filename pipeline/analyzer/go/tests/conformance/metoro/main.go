package main

import (
	"context"

	mcp "github.com/metoro-io/mcp-golang"
	"github.com/metoro-io/mcp-golang/transport/stdio"
)

type Order struct {
	Loaf  string `json:"loaf" jsonschema:"required,description=Which bread"`
	Count *int   `json:"count"`
}

type Question struct {
	Topic string `jsonschema:"required,description=About what"`
	Tone  *string
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	s := mcp.NewServer(stdio.NewStdioServerTransport(), mcp.WithName("bakery"), mcp.WithInstructions("Takes orders."))
	must(s.RegisterTool("order", "Orders bread.", func(Order) (*mcp.ToolResponse, error) { return nil, nil }))
	must(s.Serve())
	must(s.RegisterTool("cancel", "", func(context.Context, Order) (*mcp.ToolResponse, error) { return nil, nil }))
	must(s.RegisterPrompt("ask", "Asks the baker.", func(Question) (*mcp.PromptResponse, error) { return nil, nil }))
	must(s.RegisterResource("bakery://menu", "Menu", "Today's bread.", "text/plain", func() (*mcp.ResourceResponse, error) { return nil, nil }))
	select {}
}
