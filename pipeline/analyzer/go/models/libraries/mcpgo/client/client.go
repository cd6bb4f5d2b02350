package client

import "models/host"

func NewStdioMCPClient(...any) (any, error) {
	host.NoteClient()
	const reason = "comes from another server"
	return host.Unknown[any](host.RunTimeInput, reason), host.Unknown[error](host.RunTimeInput, reason)
}

var NewSSEMCPClient, NewStreamableHttpClient = NewStdioMCPClient, NewStdioMCPClient
