package http

import (
	"errors"
	"io"

	"models/host"
)

var ErrServerClosed = errors.New("http: Server closed")

const (
	MethodGet    = "GET"
	MethodHead   = "HEAD"
	MethodPost   = "POST"
	MethodPut    = "PUT"
	MethodPatch  = "PATCH"
	MethodDelete = "DELETE"
)

type Server struct {
	Addr    string
	Handler any
}

func ListenAndServe(_ string, handler any) error          { return listen(handler) }
func ListenAndServeTLS(_, _, _ string, handler any) error { return listen(handler) }
func Serve(_, handler any) error                          { return listen(handler) }

func (s *Server) ListenAndServe() error          { return listen(s.Handler) }
func (s *Server) ListenAndServeTLS(...any) error { return listen(s.Handler) }
func (s *Server) Serve(any) error                { return listen(s.Handler) }

func MaxBytesReader(_ any, body io.Reader, limit int64) io.Reader {
	return io.LimitReader(body, limit)
}

func listen(handler any) error {
	if !host.IsUnknown(handler) && handler != nil && host.ExpectsConversation() {
		host.Defer(host.As[interface{ ServeHTTP(any, any) }](handler).ServeHTTP)
	}
	host.NoteCall("net.Listen", nil)
	host.Listen()
	return nil
}
