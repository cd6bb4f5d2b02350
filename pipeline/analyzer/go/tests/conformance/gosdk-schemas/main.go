// Inferred and literal schemas, and middleware.
package main

import (
	"context"
	"encoding/json"
	"log"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type Unit string

type Paging struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"Where to go on from"`
	Limit  uint8  `json:"limit,omitzero"`
}

type Reading struct {
	Paging
	Station string             `json:"station" jsonschema:"Its code, as in a = b"`
	Unit    Unit               `json:"unit"`
	Since   *time.Time         `json:"since,omitempty"`
	Every   time.Duration      `json:"every"`
	Levels  map[string]float32 `json:"levels"`
	Corner  [2]int32           `json:"corner"`
	Tags    *[]string          `json:"tags"`
	Raw     json.RawMessage    `json:"raw,omitempty"`
	Other   any                `json:"other"`
	Told    any                `json:"told" jsonschema:"Anything"`
	Nested  *struct{ Depth uint }
	Skipped string `json:"-"`
	private int
}

type Page[T any] struct {
	Items []T `json:"items"`
}

type gauges struct{}

func (gauges) read(context.Context, *mcp.CallToolRequest, Reading) (*mcp.CallToolResult, *Page[Unit], error) {
	return nil, nil, nil
}

func logged[In, Out any](inner mcp.ToolHandlerFor[In, Out]) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		return inner(ctx, request, in)
	}
}

func idle[In any](context.Context, *mcp.CallToolRequest, In) (*mcp.CallToolResult, any, error) {
	return nil, nil, nil
}

func hide(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			var kept []*mcp.Tool
			for _, tool := range list.Tools {
				if tool.Meta["hidden"] == nil {
					kept = append(kept, tool)
				}
			}
			list.Tools = kept
		}
		return result, err
	}
}

func main() {
	s := mcp.NewServer(&mcp.Implementation{Name: "river", Version: "1.0.0"}, &mcp.ServerOptions{Instructions: "Reads gauges."})
	s.AddReceivingMiddleware(hide)
	closed := false
	mcp.AddTool(s, &mcp.Tool{Name: "read", Title: "Read", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &closed}}, logged(gauges{}.read))
	mcp.AddTool(s, &mcp.Tool{Name: "nothing", Meta: mcp.Meta{"shown": true}}, idle[struct{}])
	mcp.AddTool(s, &mcp.Tool{Name: "anything"}, idle[any])
	mcp.AddTool(s, &mcp.Tool{Name: "free"}, idle[map[string]any])
	mcp.AddTool(s, &mcp.Tool{Name: "secret", Meta: mcp.Meta{"hidden": true}}, idle[any])

	tuned, err := jsonschema.For[Paging](nil)
	if err != nil {
		log.Fatal(err)
	}
	tuned.Properties["cursor"].Enum = []any{"start", "end"}
	tuned.Properties["limit"].Default = json.RawMessage("20")
	mcp.AddTool(s, &mcp.Tool{Name: "tuned", InputSchema: tuned}, idle[*Paging])
	s.AddTool(&mcp.Tool{Name: "literal", InputSchema: &jsonschema.Schema{
		Type:     "object",
		Required: []string{"level"},
		Properties: map[string]*jsonschema.Schema{
			"level": {Type: "number", Minimum: jsonschema.Ptr(0.0), Extra: map[string]any{"x-unit": "m"}},
			"flags": {Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{}},
			"which": {OneOf: []*jsonschema.Schema{{Types: []string{"string", "null"}}, {Const: jsonschema.Ptr[any](0)}}},
		},
	}}, nil)
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(`{"type": "object", "x-own": 1, "additionalProperties": false, "properties": {"a": {"type": ["integer", "null"], "default": 3}}}`), &parsed); err != nil {
		log.Fatal(err)
	}
	s.AddTool(&mcp.Tool{Name: "parsed", InputSchema: &parsed}, nil)
	s.AddPrompt(&mcp.Prompt{Name: "report", Arguments: []*mcp.PromptArgument{{Name: "day", Required: true}}}, nil)
	s.AddResource(&mcp.Resource{URI: "river://gauges", Name: "Gauges", Annotations: &mcp.Annotations{Priority: 0.5}}, nil)
	s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "river://gauges/{id}", Name: "Gauge", MIMEType: "text/csv"}, nil)
	log.Fatal(s.Run(context.Background(), &mcp.StdioTransport{}))
}
