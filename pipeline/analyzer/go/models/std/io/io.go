package io

import (
	"errors"

	"models/host"
)

var EOF = errors.New("EOF")

type Writer interface{ Write([]byte) (int, error) }
type Reader interface{ Read([]byte) (int, error) }
type Closer interface{ Close() error }

func WriteString(w Writer, text string) (int, error) { return w.Write([]byte(text)) }

// LimitReader is known only where the limit cuts nothing.
func LimitReader(r Reader, limit int64) Reader {
	whole, ok := r.(interface{ Rest() string })
	if !host.IsUnknown(r) && !host.IsUnknown(limit) && ok && int64(len(whole.Rest())) <= limit {
		return r
	}
	return host.Unknown[Reader](host.RunTimeInput, "comes from a reader")
}

// ReadAll relies on the method that the models' readers have.
func ReadAll(r Reader) ([]byte, error) {
	if whole, ok := r.(interface{ Rest() string }); !host.IsUnknown(r) && ok {
		return []byte(whole.Rest()), nil
	}
	const reason = "comes from a reader"
	return host.Unknown[[]byte](host.RunTimeInput, reason), host.Unknown[error](host.RunTimeInput, reason)
}
