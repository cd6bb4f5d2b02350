// The builders that every release of mcp-go has had since 0.17.
package main

import (
	"encoding/json"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	s := server.NewMCPServer("orchard", "1.0.0", server.WithLogging(), server.WithResourceCapabilities(false, false),
		server.WithPromptCapabilities(false), server.WithInstructions("Keeps an orchard's records."))
	s.AddTool(mcp.NewTool("count_trees"), nil)
	s.AddTool(mcp.NewTool("plant",
		mcp.WithDescription("Plants a tree <soon> & well."),
		mcp.WithString("kind", mcp.Required(), mcp.Title("Kind"), mcp.Enum("apple", "pear"), mcp.DefaultString("pear")),
		mcp.WithString("kind", mcp.Required(), mcp.Pattern(`^\w+$`), mcp.MinLength(1), mcp.MaxLength(20)),
		mcp.WithNumber("depth", mcp.Min(0), mcp.Max(1.5), mcp.MultipleOf(0.25), mcp.DefaultNumber(1)),
		mcp.WithBoolean("staked", mcp.DefaultBool(false), mcp.Description("Tie it to a stake")),
		mcp.WithArray("rows", mcp.Items(map[string]any{"type": "integer"}), mcp.MinItems(1), mcp.MaxItems(3), mcp.UniqueItems(true)),
		mcp.WithObject("soil", mcp.Required(), mcp.Properties(map[string]any{"ph": map[string]any{"type": "number"}}), mcp.AdditionalProperties(false)),
		mcp.WithObject("labels", mcp.MinProperties(1), mcp.MaxProperties(4), mcp.PropertyNames(map[string]any{"maxLength": 8})),
	), nil)
	s.AddTool(mcp.NewToolWithRawSchema("prune", "Prunes.", json.RawMessage(`{"type": "object", "x-season": [1, 2.5]}`)), nil)
	s.AddTools(
		server.ServerTool{Tool: mcp.Tool{Name: "bare", InputSchema: mcp.ToolInputSchema{Type: "object"}}},
		server.ServerTool{Tool: mcp.NewTool("withdrawn")},
	)
	s.DeleteTools("withdrawn")
	s.AddPrompt(mcp.NewPrompt("plan", mcp.WithPromptDescription("Plans a season."),
		mcp.WithArgument("year", mcp.RequiredArgument(), mcp.ArgumentDescription("Which year")), mcp.WithArgument("plot")), nil)
	s.AddResource(mcp.NewResource("orchard://map", "Map", mcp.WithResourceDescription("The plots."), mcp.WithMIMEType("text/plain")), nil)
	s.AddResourceTemplate(mcp.NewResourceTemplate("orchard://trees/{id}", "Tree", mcp.WithTemplateDescription("One tree."), mcp.WithTemplateMIMEType("application/json")), nil)
	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}
