package uritemplate

type Template struct{ raw string }

func New(raw string) (*Template, error) { return &Template{raw}, nil }
func MustNew(raw string) *Template      { return &Template{raw} }
func (t *Template) Raw() string         { return t.raw }
