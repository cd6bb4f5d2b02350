package fmt

import (
	"io"

	"models/host"
)

type Stringer interface{ String() string }

func Sprintf(format string, operands ...any) string { return host.Sprintf(format, operands) }

// stringKind is reflect.String.
const stringKind = 24

func Sprint(operands ...any) string {
	text, wasText := "", true
	for _, operand := range operands {
		_, isText := operand.(string)
		if !host.IsUnknown(operand) && !isText && host.TypeOf(operand) >= 0 {
			isText = host.Kind(host.TypeOf(operand)) == stringKind
		}
		if !isText && !wasText {
			text += " "
		}
		text, wasText = text+Sprintf("%v", operand), isText
	}
	return text
}

func Sprintln(operands ...any) string {
	var words []string
	for _, operand := range operands {
		words = append(words, Sprintf("%v", operand))
	}
	return host.Join(words, " ") + "\n"
}

type wrapper struct {
	message string
	inner   error
}

func (w *wrapper) Error() string { return w.message }
func (w *wrapper) Unwrap() error { return w.inner }

type wrappers struct {
	message string
	inner   []error
}

func (w *wrappers) Error() string   { return w.message }
func (w *wrappers) Unwrap() []error { return w.inner }

func Errorf(format string, operands ...any) error {
	message := host.Sprintf(format, operands)
	host.Say(message)
	if host.IsUnknown(format) {
		return &wrapper{message, host.Like[error](format)}
	} else if host.Index(format, "%w") < 0 && host.Index(format, "]w") < 0 {
		return &wrapper{message: message}
	} else if len(operands) == 1 {
		return &wrapper{message, host.As[error](operands[0])}
	} else if host.Index(format, "%[") >= 0 {
		return &wrapper{message, host.Unknown[error](host.Unmodelled, "wrapping an indexed operand is not modelled")}
	}
	var inner []error
	verbs := host.Split(host.ReplaceAll(format, "%%", ""), "%")
	for at, operand := range operands {
		if at+1 < len(verbs) && host.HasPrefix(verbs[at+1], "w") {
			inner = append(inner, host.As[error](operand))
		}
	}
	if len(inner) == 1 {
		return &wrapper{message, inner[0]}
	}
	return &wrappers{message, inner}
}

func say(text string) (int, error) {
	host.Say(text)
	return len(text), nil
}

func Print(operands ...any) (int, error)                 { return say(Sprintln(operands...)) }
func Println(operands ...any) (int, error)               { return say(Sprintln(operands...)) }
func Printf(format string, operands ...any) (int, error) { return say(host.Sprintf(format, operands)) }

func Fprint(w io.Writer, operands ...any) (int, error)   { return write(w, Sprint(operands...)) }
func Fprintln(w io.Writer, operands ...any) (int, error) { return write(w, Sprintln(operands...)) }

func Fprintf(w io.Writer, format string, operands ...any) (int, error) {
	return write(w, host.Sprintf(format, operands))
}

func write(w io.Writer, text string) (int, error) {
	if host.IsUnknown(w) {
		return say(text)
	}
	return w.Write([]byte(text))
}
