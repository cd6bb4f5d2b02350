// Package mcp_golang models metoro-io/mcp-golang.
package mcp_golang

import (
	"context"
	"reflect"
	"strings"

	"models/host"
	jsonschema "models/libraries/invopop"
)

var reflector = jsonschema.Reflector{
	Anonymous: true, AllowAdditionalProperties: true, RequiredFromJSONSchemaTags: true, DoNotReference: true, ExpandedStruct: true,
}

type entry = map[string]any

type Server struct {
	transport any
	greeting  entry
	identity  entry
	handlers  entry
	lists     map[string]map[string]entry
}

type ServerOptions func(*Server)

func WithName(name string) ServerOptions { return func(s *Server) { s.identity["name"] = name } }
func WithVersion(version string) ServerOptions {
	return func(s *Server) { s.identity["version"] = version }
}
func WithInstructions(text string) ServerOptions {
	return func(s *Server) { s.greeting["instructions"] = text }
}
func WithPaginationLimit(int) ServerOptions { return func(*Server) {} }

func NewServer(transport any, options ...ServerOptions) *Server {
	s := &Server{transport: transport, handlers: entry{}, identity: entry{"name": "", "version": ""}}
	s.greeting = entry{"serverInfo": s.identity}
	s.lists = map[string]map[string]entry{"tools": {}, "prompts": {}, "resources": {}, "resourceTemplates": {}}
	host.RegisterServer(s)
	for _, option := range options {
		option(s)
	}
	return s
}

func (s *Server) info() any            { return host.Tree(s.greeting) }
func (s *Server) list(kind string) any { return host.Tree(host.Ordered(s.lists[kind])) }

func (s *Server) call(name string, arguments any) {
	handler := s.handlers[name]
	parts := host.Parts(host.TypeOf(handler))
	count := host.Size(host.TypeOf(handler))
	input := host.New(parts[count-1])
	host.Decode(arguments, input)
	if count == 1 {
		host.As[func(any)](handler)(host.Load(input))
	} else {
		host.As[func(any, any)](handler)(context.Background(), host.Load(input))
	}
}

func (s *Server) Serve() error {
	if name, isStdio := s.transport.(string); !host.IsUnknown(s.transport) && isStdio {
		host.Serve(s, name)
	} else {
		host.Serve(s, "streamable-http")
	}
	return nil
}

func (s *Server) RegisterTool(name, description string, handler any) error {
	signature := reflect.TypeOf(handler)
	s.handlers[name] = handler
	schema := reflector.ReflectFromType(signature.In(signature.NumIn() - 1))
	s.lists["tools"][name] = entry{"name": name, "description": description, "inputSchema": schema}
	return nil
}

func (s *Server) RegisterPrompt(name, description string, handler any) error {
	prompt, parameters := entry{"name": name, "description": description}, reflect.TypeOf(handler).In(0)
	var arguments []entry
	for at := range parameters.NumField() {
		argument := entry{"name": parameters.Field(at).Name, "required": false}
		for _, word := range strings.Split(parameters.Field(at).Tag.Get("jsonschema"), ",") {
			if text, ok := strings.CutPrefix(word, "description="); ok {
				argument["description"] = text
			} else if word == "required" {
				argument["required"] = true
			}
		}
		arguments = append(arguments, argument)
		prompt["arguments"] = arguments
	}
	s.lists["prompts"][name] = prompt
	return nil
}

func (s *Server) RegisterResource(uri, name, description, mimeType string, _ any) error {
	s.lists["resources"][uri] = entry{"uri": uri, "name": name, "description": description, "mimeType": mimeType}
	return nil
}

func (s *Server) RegisterResourceTemplate(template, name, description, mimeType string) error {
	s.lists["resourceTemplates"][template] = entry{"uriTemplate": template, "name": name, "description": description, "mimeType": mimeType}
	return nil
}

func (s *Server) DeregisterTool(name string) error    { return s.remove("tools", name) }
func (s *Server) DeregisterPrompt(name string) error  { return s.remove("prompts", name) }
func (s *Server) DeregisterResource(uri string) error { return s.remove("resources", uri) }

func (s *Server) remove(kind, key string) error {
	delete(s.lists[kind], key)
	return nil
}
