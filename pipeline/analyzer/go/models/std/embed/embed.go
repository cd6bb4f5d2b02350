package embed

import (
	"io/fs"
	"sort"
	"strings"

	"models/host"
)

// FS is filled in by the evaluator.
type FS struct{ files map[string]any }

func (f FS) ReadFile(name string) ([]byte, error) {
	text, ok := f.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(host.As[string](text)), nil
}

type entry struct {
	name     string
	isFolder bool
}

func (e entry) Name() string { return e.name }
func (e entry) IsDir() bool  { return e.isFolder }

func (f FS) ReadDir(folder string) ([]entry, error) {
	found := map[string]entry{}
	for name := range f.files {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok || folder == "." {
			first, _, isFolder := strings.Cut(rest, "/")
			found[first] = entry{first, isFolder}
		}
	}
	entries := host.Ordered(found)
	if len(entries) == 0 {
		return nil, fs.ErrNotExist
	}
	sort.Slice(entries, func(i, j int) bool { return entries[i].name < entries[j].name })
	return entries, nil
}
