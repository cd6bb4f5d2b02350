// Package bufio reads lines from the standard input and from texts. Any other source is unknown.
package bufio

import (
	"io"
	"strings"

	"models/host"
)

const MaxScanTokenSize = 64 * 1024

type Reader struct {
	source  io.Reader
	pending string
}

func NewReader(source io.Reader) *Reader            { return &Reader{source: source} }
func NewReaderSize(source io.Reader, _ int) *Reader { return NewReader(source) }

// NextLine gives a line with its ending, or an empty text after the last.
func (r *Reader) NextLine() string {
	r.fill()
	if host.IsUnknown(r.pending) {
		return host.Like[string](r.pending)
	}
	line, rest, hasEnding := strings.Cut(r.pending, "\n")
	r.pending = rest
	if hasEnding {
		return line + "\n"
	}
	return line
}

func (r *Reader) fill() {
	if host.IsUnknown(r.source) {
		r.pending = host.Like[string](r.source)
	} else if r.source == nil || host.IsUnknown(r.pending) || r.pending != "" {
		return
	} else if lines, ok := r.source.(interface{ NextLine() string }); ok {
		r.pending = lines.NextLine()
	} else {
		data, _ := io.ReadAll(r.source)
		r.source, r.pending = nil, string(data)
	}
}

func (r *Reader) ReadString(delimiter byte) (string, error) {
	if delimiter != '\n' {
		r.pending = host.Unknown[string](host.Unmodelled, "this delimiter is not modelled")
	}
	line := r.NextLine()
	if host.IsUnknown(line) {
		return line, host.Like[error](line)
	} else if !strings.HasSuffix(line, "\n") {
		return line, io.EOF
	}
	return line, nil
}

func (r *Reader) ReadBytes(delimiter byte) ([]byte, error) {
	line, err := r.ReadString(delimiter)
	return []byte(line), err
}

func (r *Reader) ReadSlice(delimiter byte) ([]byte, error) { return r.ReadBytes(delimiter) }

func (r *Reader) ReadLine() ([]byte, bool, error) {
	line := r.NextLine()
	if host.IsUnknown(line) {
		return []byte(line), host.Like[bool](line), host.Like[error](line)
	} else if line == "" {
		return nil, false, io.EOF
	}
	return []byte(withoutEnding(line)), false, nil
}

func (r *Reader) Peek(count int) ([]byte, error) {
	r.fill()
	if host.IsUnknown(r.pending) {
		return host.Like[[]byte](r.pending), host.Like[error](r.pending)
	} else if len(r.pending) < count {
		return []byte(r.pending), io.EOF
	}
	return []byte(r.pending[:count]), nil
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

type Scanner struct {
	lines *Reader
	line  string
}

func NewScanner(source io.Reader) *Scanner { return &Scanner{lines: NewReader(source)} }
func (s *Scanner) Buffer([]byte, int)      {}
func (s *Scanner) Text() string            { return withoutEnding(s.line) }
func (s *Scanner) Bytes() []byte           { return []byte(s.Text()) }

func (s *Scanner) Split(any) {
	s.lines.pending = host.Unknown[string](host.Unmodelled, "a split function is not modelled")
}

func (s *Scanner) Scan() bool {
	s.line = s.lines.NextLine()
	return s.line != ""
}

func (s *Scanner) Err() error {
	if host.IsUnknown(s.line) {
		return host.Like[error](s.line)
	}
	return nil
}

// Writer passes everything on at once.
type Writer struct{ target io.Writer }

func NewWriter(target io.Writer) *Writer            { return &Writer{target} }
func NewWriterSize(target io.Writer, _ int) *Writer { return &Writer{target} }
func (w *Writer) Flush() error                      { return nil }
func (w *Writer) Write(data []byte) (int, error)    { return w.target.Write(data) }

func (w *Writer) WriteString(text string) (int, error) { return w.Write([]byte(text)) }

func (w *Writer) WriteByte(letter byte) error {
	_, err := w.Write([]byte{letter})
	return err
}
