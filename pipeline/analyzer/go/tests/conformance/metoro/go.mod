module example.test/bakery

go 1.25

require (
	github.com/invopop/jsonschema v0.13.0
	github.com/metoro-io/mcp-golang v0.16.0
)
