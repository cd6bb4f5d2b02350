package filepath

import (
	"os"
	"path"

	"models/host"
)

const Separator = '/'

var (
	Join  = path.Join
	Clean = path.Clean
	IsAbs = path.IsAbs
	Dir   = path.Dir
	Base  = path.Base
	Ext   = path.Ext
)

func ToSlash(name string) string   { return name }
func FromSlash(name string) string { return name }

func Abs(name string) (string, error) {
	if host.IsUnknown(name) || IsAbs(name) {
		return Clean(name), nil
	}
	folder, err := os.Getwd()
	return Join(folder, name), err
}
