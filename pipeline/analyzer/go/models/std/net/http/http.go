package http

import (
	"errors"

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

func ListenAndServe(...any) error    { return listen() }
func ListenAndServeTLS(...any) error { return listen() }
func Serve(...any) error             { return listen() }

func (*Server) ListenAndServe() error          { return listen() }
func (*Server) ListenAndServeTLS(...any) error { return listen() }
func (*Server) Serve(any) error                { return listen() }

func listen() error {
	host.Listen()
	return nil
}
