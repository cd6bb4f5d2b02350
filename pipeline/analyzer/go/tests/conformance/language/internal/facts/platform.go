//go:build !windows && (linux || darwin)

package facts

const platform = "unix"
