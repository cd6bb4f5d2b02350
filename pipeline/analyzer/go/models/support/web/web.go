// Package web posts a client's requests to the handlers of a server that speaks the protocol by
// hand. It stands in for the requests of net/http, Gin, Echo and Fiber.
package web

import (
	"context"
	"encoding/json"
	"strings"

	"models/host"
)

// Ask gives whether the handler answers as a server.
func Ask(handler any) bool {
	kind := host.TypeOf(handler)
	if host.IsUnknown(kind) || kind < 0 {
		return false
	}
	return host.Converse(func(body string) {
		if host.Size(kind) == 2 {
			host.As[func(any, any)](handler)(newWriter(), newRequest(body))
		} else {
			host.As[func(any)](handler)(newContext(body, host.TypeText(host.Parts(kind)[0])))
		}
	}, "streamable-http")
}

func ofRequest() any { return host.Unknown[any](host.RunTimeInput, "depends on the HTTP request") }

type body struct{ text string }

func (b *body) Rest() string { return b.text }
func (b *body) Close() error { return nil }

type request struct {
	Method string
	Body   any
}

func newRequest(text string) *request { return &request{"POST", &body{text}} }

func (r *request) Context() context.Context             { return context.Background() }
func (r *request) WithContext(context.Context) *request { return r }

type writer struct{}

func newWriter() *writer          { return &writer{} }
func (w *writer) Header() any     { return ofRequest() }
func (w *writer) WriteHeader(int) {}
func (w *writer) Flush()          {}

func (w *writer) Write(data []byte) (int, error) {
	host.NoteMessage(string(data))
	return len(data), nil
}

// exchange has what the frameworks' contexts share.
type exchange struct{ text string }

func (e *exchange) Bind(target any) error { return json.Unmarshal([]byte(e.text), target) }

func (e *exchange) BindJSON(target any) error       { return e.Bind(target) }
func (e *exchange) ShouldBind(target any) error     { return e.Bind(target) }
func (e *exchange) ShouldBindJSON(target any) error { return e.Bind(target) }
func (e *exchange) BodyParser(target any) error     { return e.Bind(target) }
func (e *exchange) Body() []byte                    { return []byte(e.text) }
func (e *exchange) GetRawData() ([]byte, error)     { return e.Body(), nil }

// JSON takes a status and a value, or a value alone.
func (e *exchange) JSON(arguments ...any) error {
	_, err := json.Marshal(arguments[len(arguments)-1])
	return err
}

type ginContext struct {
	*exchange
	Request *request
	Writer  *writer
}

type echoContext struct{ *exchange }

func (c *echoContext) Request() *request { return newRequest(c.text) }
func (c *echoContext) Response() *writer { return newWriter() }

func newContext(text, typeName string) any {
	if isGin := strings.Contains(typeName, "gin."); !host.IsUnknown(isGin) && !isGin {
		return &echoContext{&exchange{text}}
	}
	return &ginContext{&exchange{text}, newRequest(text), newWriter()}
}
