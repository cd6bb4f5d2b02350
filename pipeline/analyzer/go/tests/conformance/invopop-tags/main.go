// invopop/jsonschema behind a wrapper that finds a handler's argument by reflection.
package main

import (
	"context"
	"encoding/json"
	"reflect"
	"time"

	"github.com/invopop/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type Glaze string

func (Glaze) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: []any{"matt", "gloss"}}
}

type Shelf struct {
	Height uint `json:"height" jsonschema:"minimum=1,exclusiveMaximum=9.5,default=2,example=3"`
}

func (Shelf) JSONSchemaExtend(s *jsonschema.Schema) { s.Title = "A shelf" }

type Common struct {
	Kiln string `json:"kiln" jsonschema:"required,description=Small\\, or large,enum=small,enum=large,default=small"`
}

type Firing struct {
	Common
	Glaze   Glaze          `json:"glaze,omitempty"`
	Shelves []*Shelf       `json:"shelves" jsonschema:"minItems=1,uniqueItems=true"`
	Cones   []string       `json:"cones,omitzero" jsonschema:"enum=6,enum=10,default=6,pattern=^\\d+$"`
	Start   time.Time      `json:"start" jsonschema_description:"When, exactly"`
	Vent    *bool          `json:"vent" jsonschema:"nullable,default=true"`
	Notes   map[string]any `json:"notes" jsonschema_extras:"x-tag=a,x-tag=b,x-on=true"`
	ByHour  map[int]int    `json:"byHour"`
	Photo   []byte         `json:"photo" jsonschema:"oneof_required=pictured"`
	Either  any            `json:"either" jsonschema:"anyof_type=string;integer"`
	Free    any            `json:"free"`
	Serial  int            `json:"serial,string" jsonschema:"description=Cut, at the comma"`
	Hidden  string         `jsonschema:"-"`
}

func add(s *server.MCPServer, name string, reflector *jsonschema.Reflector, handler any) {
	schema := reflector.ReflectFromType(reflect.ValueOf(handler).Type().In(1))
	raw, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	s.AddTool(mcp.NewToolWithRawSchema(name, "", raw), nil)
}

func main() {
	s := server.NewMCPServer("kiln", "1.0.0")
	fire := func(context.Context, Firing) error { return nil }
	add(s, "referenced", &jsonschema.Reflector{}, fire)
	add(s, "inlined", &jsonschema.Reflector{DoNotReference: true, ExpandedStruct: true, Anonymous: true, AllowAdditionalProperties: true, RequiredFromJSONSchemaTags: true}, fire)
	properties := map[string]any{}
	for pair := (&jsonschema.Reflector{ExpandedStruct: true}).Reflect(&Shelf{}).Properties.Oldest(); pair != nil; pair = pair.Next() {
		properties[pair.Key] = pair.Value
	}
	s.AddTool(mcp.Tool{Name: "walked", InputSchema: mcp.ToolInputSchema{Type: "object", Properties: properties}}, nil)
	server.ServeStdio(s)
}
