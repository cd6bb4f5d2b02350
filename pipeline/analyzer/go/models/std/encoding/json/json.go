package json

import (
	"io"
	"models/support/fault"
	"strconv"
	"strings"

	"models/host"
)

type Marshaler interface{ MarshalJSON() ([]byte, error) }
type Unmarshaler interface{ UnmarshalJSON([]byte) error }

type RawMessage []byte

func (r RawMessage) MarshalJSON() ([]byte, error) {
	if r == nil {
		return []byte("null"), nil
	}
	return r, nil
}

func (r *RawMessage) UnmarshalJSON(data []byte) error {
	*r = data
	return nil
}

type Number string

func (n Number) String() string            { return string(n) }
func (n Number) Float64() (float64, error) { return strconv.ParseFloat(string(n), 64) }
func (n Number) Int64() (int64, error)     { return strconv.ParseInt(string(n), 10, 64) }
func (n Number) Wire() any                 { return RawMessage(n) }

func (n *Number) FromWire(tree any) error {
	*n = Number(host.Marshal(tree, ""))
	return nil
}

func Marshal(value any) ([]byte, error) { return host.Marshal(value, ""), nil }

func MarshalIndent(value any, prefix, indent string) ([]byte, error) {
	if indent == "" {
		return host.Unknown[[]byte](host.Unmodelled, "an empty indent is not modelled"), nil
	}
	return []byte(host.ReplaceAll(string(host.Marshal(value, indent)), "\n", "\n"+prefix)), nil
}

func Valid(data []byte) bool {
	_, ok := host.Parse(data)
	return ok
}

func Unmarshal(data []byte, target any) error {
	tree, ok := host.Parse(data)
	if !ok || !host.Decode(tree, target) {
		return unsuited()
	}
	return nil
}

func unsuited() error {
	host.Say("a JSON text does not suit its type")
	return fault.New("")
}

type Decoder struct {
	source                 io.Reader
	isStrict, keepsNumbers bool
}

func NewDecoder(source io.Reader) *Decoder { return &Decoder{source: source} }
func (d *Decoder) DisallowUnknownFields()  { d.isStrict = true }
func (d *Decoder) UseNumber()              { d.keepsNumbers = true }

func (d *Decoder) Decode(target any) error {
	data := d.read()
	tree, isOneValue := host.Parse(data)
	if !isOneValue && len(data) > 0 {
		tree = host.Unknown[any](host.Unmodelled, "a stream of JSON values is not modelled")
	} else if !isOneValue {
		return io.EOF
	} else if d.keepsNumbers {
		tree = withoutNumbers(tree)
	}
	if !host.Decode(tree, target) {
		return unsuited()
	} else if d.isStrict {
		return host.Unknown[error](host.Unmodelled, "the check for unknown fields is not modelled")
	}
	return nil
}

// read gives a client's next request, or all of any other source.
func (d *Decoder) read() []byte {
	lines, hasLines := d.source.(interface{ NextLine() string })
	if !host.IsUnknown(d.source) && hasLines && host.ExpectsConversation() {
		return []byte(lines.NextLine())
	}
	data, _ := io.ReadAll(d.source)
	d.source = nil
	return data
}

// withoutNumbers makes a tree's numbers unknown, since it has lost their spelling.
func withoutNumbers(tree any) any {
	if host.IsUnknown(tree) {
		return tree
	}
	switch node := tree.(type) {
	case int, float64:
		return host.Unknown[any](host.Unmodelled, "a number as json.Number is not modelled")
	case []any:
		for at, item := range node {
			node[at] = withoutNumbers(item)
		}
	case map[string]any:
		for key, item := range node {
			node[key] = withoutNumbers(item)
		}
	}
	return tree
}

type Encoder struct {
	target         io.Writer
	prefix, indent string
	keepsHTML      bool
}

func NewEncoder(target io.Writer) *Encoder         { return &Encoder{target: target} }
func (e *Encoder) SetIndent(prefix, indent string) { e.prefix, e.indent = prefix, indent }
func (e *Encoder) SetEscapeHTML(escapes bool)      { e.keepsHTML = !escapes }

func (e *Encoder) Encode(value any) error {
	data := host.Marshal(value, e.indent)
	if e.prefix != "" {
		data, _ = MarshalIndent(value, e.prefix, e.indent)
	}
	text := string(data)
	if e.keepsHTML && !host.IsUnknown(text) {
		text = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(text)
	}
	_, err := io.WriteString(e.target, text+"\n")
	return err
}
