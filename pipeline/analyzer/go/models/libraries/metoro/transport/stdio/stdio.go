// Package stdio has transports that are only their name.
package stdio

func NewStdioServerTransport() any             { return "stdio" }
func NewStdioServerTransportWithIO(...any) any { return "stdio" }
