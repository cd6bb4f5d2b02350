// Package yaml models the reading of one document by version 3 of the YAML package.
package yaml

import "models/host"

func Unmarshal(data []byte, target any) error {
	tree := host.ParseYAML(data)
	if host.DecodeYAML(tree, target); host.IsUnknown(tree) {
		return host.Like[error](tree)
	}
	return nil
}
