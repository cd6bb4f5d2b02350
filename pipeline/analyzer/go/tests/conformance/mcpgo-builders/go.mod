module example.test/builders

go 1.25

require github.com/mark3labs/mcp-go v0.58.0
