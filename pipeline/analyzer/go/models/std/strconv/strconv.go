package strconv

import (
	"errors"
	"fmt"

	"models/host"
)

var (
	ErrSyntax = errors.New("invalid syntax")
	ErrRange  = errors.New("value out of range")
)

type NumError struct {
	Func, Num string
	Err       error
}

func (e *NumError) Unwrap() error { return e.Err }

func (e *NumError) Error() string {
	return "strconv." + e.Func + ": parsing " + Quote(e.Num) + ": " + e.Err.Error()
}

func Itoa(number int) string       { return fmt.Sprintf("%d", number) }
func Quote(text string) string     { return fmt.Sprintf("%q", text) }
func FormatBool(truth bool) string { return fmt.Sprintf("%t", truth) }

func FormatInt(number int64, base int) string {
	if base != 10 {
		return host.UnknownText(host.Unmodelled, "a base other than 10 is not modelled")
	}
	return fmt.Sprintf("%d", number)
}

func FormatFloat(number float64, verb byte, digits, bits int) string {
	var operand any = number
	if bits == 32 {
		operand = float32(number)
	}
	if digits < 0 && (verb == 'f' || verb == 'g') {
		return fmt.Sprintf("%v", operand)
	}
	return fmt.Sprintf("%."+Itoa(digits)+string(rune(verb)), operand)
}

func parsed[T any](function, text string, number any) (zero T, err error) {
	// Go reads prefixes, underscores and huge numbers where the evaluator finds none.
	if !host.IsUnknown(number) && number == nil && text != "" && len(host.Matches(`^[+-]?(0[xX]|[\d.]+_|\d{19})`, text)) > 0 {
		number = host.Unknown[any](host.Unmodelled, "this spelling of a number is not modelled")
	}
	if host.IsUnknown(number) {
		return host.Like[T](number), host.Like[error](number)
	} else if number == nil {
		return zero, &NumError{function, text, ErrSyntax}
	}
	return host.As[T](number), nil
}

func Atoi(text string) (int, error) { return parsed[int]("Atoi", text, host.ParseInt(text)) }

func ParseFloat(text string, bits int) (float64, error) {
	number, err := parsed[float64]("ParseFloat", text, host.ParseFloat(text))
	if bits == 32 {
		number = float64(float32(number))
	}
	return number, err
}

func integer(text string, base int) any {
	if !host.IsUnknown(text) && base != 10 && (base != 0 || host.HasPrefix(host.TrimLeft(text, "+-"), "0")) {
		return host.Unknown[any](host.Unmodelled, "a base other than 10 is not modelled")
	}
	return host.ParseInt(text)
}

func ParseInt(text string, base, bits int) (int64, error) {
	number, err := parsed[int64]("ParseInt", text, integer(text, base))
	if bits > 0 && bits < 64 && !host.IsUnknown(number) {
		most := int64(1)<<(bits-1) - 1
		if nearest := max(min(number, most), -most-1); nearest != number {
			return nearest, &NumError{"ParseInt", text, ErrRange}
		}
	}
	return number, err
}

func ParseUint(text string, base, bits int) (uint64, error) {
	if !host.IsUnknown(text) && (host.HasPrefix(text, "-") || host.HasPrefix(text, "+")) {
		return 0, &NumError{"ParseUint", text, ErrSyntax}
	}
	number, err := parsed[int64]("ParseUint", text, integer(text, base))
	if bits > 0 && bits < 63 && !host.IsUnknown(number) && number >= 1<<bits {
		return 1<<bits - 1, &NumError{"ParseUint", text, ErrRange}
	}
	return uint64(number), err
}

func ParseBool(text string) (bool, error) {
	switch text {
	case "true", "1", "t", "T", "TRUE", "True":
		return true, nil
	case "false", "0", "f", "F", "FALSE", "False":
		return false, nil
	}
	return false, &NumError{"ParseBool", text, ErrSyntax}
}
