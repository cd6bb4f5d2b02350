package bytes

import (
	"strings"

	"models/host"
)

func Equal(a, b []byte) bool           { return string(a) == string(b) }
func Contains(data, part []byte) bool  { return strings.Contains(string(data), string(part)) }
func HasPrefix(data, part []byte) bool { return strings.HasPrefix(string(data), string(part)) }
func TrimSpace(data []byte) []byte     { return []byte(strings.TrimSpace(string(data))) }

func Clone(data []byte) []byte {
	if !host.IsUnknown(data) && data == nil {
		return nil
	}
	return []byte(string(data))
}

func NewReader(data []byte) *Buffer { return NewBufferString(string(data)) }
func NewBuffer(data []byte) *Buffer { return NewBufferString(string(data)) }

func NewBufferString(text string) *Buffer {
	buffer := &Buffer{}
	buffer.WriteString(text)
	return buffer
}

type Buffer struct{ strings.Builder }

func (b *Buffer) Bytes() []byte { return []byte(b.String()) }
func (b *Buffer) Rest() string  { return b.String() }

func (b *Buffer) Truncate(count int) {
	kept := b.String()[:count]
	b.Reset()
	b.WriteString(kept)
}
