// Package godotenv finds no file on a fresh machine.
package godotenv

import "os"

func Load(...string) error     { return os.ErrNotExist }
func Overload(...string) error { return os.ErrNotExist }
