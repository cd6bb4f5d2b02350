// Package runtime describes the platform that build constraints are read for.
package runtime

import "models/host"

const (
	GOOS   = "linux"
	GOARCH = "amd64"
)

func Goexit() { host.Park() }
