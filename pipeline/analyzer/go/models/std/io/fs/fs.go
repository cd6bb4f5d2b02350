package fs

import (
	"errors"
	"path"

	"models/host"
)

var (
	ErrNotExist = errors.New("file does not exist")
	SkipDir     = errors.New("skip this directory")
)

type FileMode uint32

type DirEntry interface {
	Name() string
	IsDir() bool
}

// FS is any file system that the models know: an embedded one, or a folder of it.
type FS interface {
	ReadFile(name string) ([]byte, error)
	ReadDir(name string) ([]DirEntry, error)
}

func ReadFile(system FS, name string) ([]byte, error)    { return system.ReadFile(name) }
func ReadDir(system FS, name string) ([]DirEntry, error) { return system.ReadDir(name) }
func Sub(system FS, folder string) (FS, error)           { return part{system, folder}, nil }

type part struct {
	whole  FS
	folder string
}

func (p part) ReadFile(name string) ([]byte, error) {
	return p.whole.ReadFile(path.Join(p.folder, name))
}

func (p part) ReadDir(name string) ([]DirEntry, error) {
	return p.whole.ReadDir(path.Join(p.folder, name))
}

type folder string

func (f folder) Name() string { return path.Base(string(f)) }
func (f folder) IsDir() bool  { return true }

func WalkDir(system FS, root string, visit func(string, DirEntry, error) error) error {
	return walk(system, root, folder(root), visit)
}

func walk(system FS, name string, entry DirEntry, visit func(string, DirEntry, error) error) error {
	if err := visit(name, entry, nil); err == SkipDir && entry.IsDir() {
		return nil
	} else if err != nil || !entry.IsDir() {
		return err
	}
	entries, err := system.ReadDir(name)
	if host.IsUnknown(entries) {
		return visit(host.Like[string](entries), host.Like[DirEntry](entries), err)
	}
	for _, inner := range entries {
		if err := walk(system, path.Join(name, inner.Name()), inner, visit); err != nil {
			return err
		}
	}
	return err
}
