// Package github models only the pointer helpers of google/go-github, which servers use in their definitions.
package github

func Ptr[T any](value T) *T       { return &value }
func Bool(value bool) *bool       { return &value }
func Int(value int) *int          { return &value }
func String(value string) *string { return &value }
