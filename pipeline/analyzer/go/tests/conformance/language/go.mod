module example.test/language

go 1.26

require github.com/mark3labs/mcp-go v0.58.0
