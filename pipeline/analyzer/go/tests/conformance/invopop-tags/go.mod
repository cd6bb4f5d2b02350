module example.test/reflected

go 1.25

require (
	github.com/invopop/jsonschema v0.13.0
	github.com/mark3labs/mcp-go v0.58.0
)
