package strings

import (
	"unicode"

	"models/host"
)

func Contains(text, part string) bool              { return host.Index(text, part) >= 0 }
func ContainsRune(text string, r rune) bool        { return Contains(text, string(r)) }
func ContainsAny(text, set string) bool            { return IndexAny(text, set) >= 0 }
func Index(text, part string) int                  { return host.Index(text, part) }
func IndexByte(text string, b byte) int            { return host.Index(text, string(rune(b))) }
func IndexRune(text string, r rune) int            { return host.Index(text, string(r)) }
func LastIndex(text, part string) int              { return host.LastIndex(text, part) }
func HasPrefix(text, part string) bool             { return host.HasPrefix(text, part) }
func HasSuffix(text, part string) bool             { return host.HasSuffix(text, part) }
func ToLower(text string) string                   { return host.ToLower(text) }
func ToUpper(text string) string                   { return host.ToUpper(text) }
func EqualFold(a, b string) bool                   { return host.ToLower(a) == host.ToLower(b) }
func TrimSpace(text string) string                 { return host.TrimSpace(text) }
func Trim(text, set string) string                 { return host.TrimLeft(host.TrimRight(text, set), set) }
func TrimLeft(text, set string) string             { return host.TrimLeft(text, set) }
func TrimRight(text, set string) string            { return host.TrimRight(text, set) }
func TrimPrefix(text, part string) string          { return host.TrimPrefix(text, part) }
func TrimSuffix(text, part string) string          { return host.TrimSuffix(text, part) }
func ReplaceAll(text, old, new string) string      { return host.ReplaceAll(text, old, new) }
func Fields(text string) []string                  { return host.Fields(text) }
func Split(text, separator string) []string        { return host.Split(text, separator) }
func Join(texts []string, separator string) string { return host.Join(texts, separator) }
func Count(text, part string) int                  { return len(host.Split("\x00"+text+"\x00", part)) - 1 }
func Clone(text string) string                     { return text }

func SplitSeq(text, separator string) func(func(string) bool) { return each(Split(text, separator)) }
func FieldsSeq(text string) func(func(string) bool)           { return each(Fields(text)) }

func each(pieces []string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for _, piece := range pieces {
			yield(piece)
		}
	}
}

func Compare(a, b string) int {
	if a < b {
		return -1
	} else if a > b {
		return 1
	}
	return 0
}

func IndexAny(text, set string) int {
	return IndexFunc(text, func(r rune) bool { return ContainsRune(set, r) })
}

func IndexFunc(text string, test func(rune) bool) int {
	for at, r := range text {
		if test(r) {
			return at
		}
	}
	return -1
}

func Cut(text, separator string) (string, string, bool) {
	if at := host.Index(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):], true
	}
	return text, "", false
}

func CutPrefix(text, part string) (string, bool) {
	return TrimPrefix(text, part), HasPrefix(text, part)
}
func CutSuffix(text, part string) (string, bool) {
	return TrimSuffix(text, part), HasSuffix(text, part)
}

func SplitN(text, separator string, most int) []string {
	pieces := host.Split(text, separator)
	if most == 0 {
		return nil
	} else if most < 0 || host.IsUnknown(pieces) || len(pieces) <= most {
		return pieces
	}
	return append(pieces[:most-1], host.Join(pieces[most-1:], separator))
}

func Replace(text, old, new string, most int) string {
	if most < 0 {
		return ReplaceAll(text, old, new)
	} else if old == "" {
		return host.UnknownText(host.Unmodelled, "replacing some of the empty texts is not modelled")
	}
	return Join(SplitN(text, old, most+1), new)
}

func Repeat(text string, count int) string {
	whole := ""
	for range count {
		whole += text
	}
	return whole
}

func Map(change func(rune) rune, text string) string {
	var runes []rune
	for _, r := range text {
		if r = change(r); r >= 0 {
			runes = append(runes, r)
		}
	}
	return string(runes)
}

func FieldsFunc(text string, separates func(rune) bool) []string {
	fields, field := []string{}, ""
	for _, r := range text {
		if !separates(r) {
			field += string(r)
		} else if field != "" {
			fields, field = append(fields, field), ""
		}
	}
	if field != "" {
		return append(fields, field)
	}
	return fields
}

func Title(text string) string {
	startsWord := true
	return Map(func(r rune) rune {
		if startsWord {
			r = unicode.ToUpper(r)
		}
		startsWord = unicode.IsSpace(r) || (r < 0x80 && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r))
		return r
	}, text)
}

type Replacer struct{ pairs []string }

func NewReplacer(pairs ...string) *Replacer { return &Replacer{pairs} }

func (r *Replacer) Replace(text string) string {
	if len(r.pairs) == 2 || host.IsUnknown(text) {
		return ReplaceAll(text, r.pairs[0], r.pairs[1])
	}
	done := ""
	for {
		first, chosen := -1, 0
		for pair := 0; pair < len(r.pairs); pair += 2 {
			if at := host.Index(text, r.pairs[pair]); at >= 0 && (first < 0 || at < first) {
				first, chosen = at, pair
			}
		}
		if first < 0 {
			return done + text
		}
		done, text = done+text[:first]+r.pairs[chosen+1], text[first+len(r.pairs[chosen]):]
	}
}

type Builder struct {
	text string
	// Code without a model leaves this unknown. It may have kept the builder, and may write again.
	kept string
}

func (b *Builder) String() string                 { return b.text }
func (b *Builder) Len() int                       { return len(b.text) }
func (b *Builder) Grow(int)                       {}
func (b *Builder) Reset()                         { b.text = b.kept }
func (b *Builder) Write(data []byte) (int, error) { return b.WriteString(string(data)) }
func (b *Builder) WriteRune(r rune) (int, error)  { return b.WriteString(string(r)) }

func (b *Builder) WriteByte(c byte) error {
	_, err := b.Write([]byte{c})
	return err
}

func (b *Builder) WriteString(text string) (int, error) {
	b.text += text
	return len(text), nil
}

type Reader struct{ text string }

func NewReader(text string) *Reader { return &Reader{text} }
func (r *Reader) Rest() string      { return r.text }

func LastIndexByte(text string, b byte) int               { return host.LastIndex(text, string(rune(b))) }
func ToTitle(text string) string                          { return host.ToUpper(text) }
func ContainsFunc(text string, test func(rune) bool) bool { return IndexFunc(text, test) >= 0 }
func Lines(text string) func(func(string) bool)           { return each(withEndings(text, "\n", false)) }
func SplitAfter(text, separator string) []string          { return withEndings(text, separator, true) }

func withEndings(text, separator string, keepsEmpty bool) (ended []string) {
	pieces := Split(text, separator)
	for at, piece := range pieces {
		if at < len(pieces)-1 {
			ended = append(ended, piece+separator)
		} else if keepsEmpty || piece != "" {
			ended = append(ended, piece)
		}
	}
	return ended
}
