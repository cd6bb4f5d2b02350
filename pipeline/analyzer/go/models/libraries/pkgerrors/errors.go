// Package errors models pkg/errors.
package errors

import (
	standard "errors"
	"fmt"
)

var (
	New, Errorf    = standard.New, fmt.Errorf
	Is, As, Unwrap = standard.Is, standard.As, standard.Unwrap

	WithMessage, WithMessagef = Wrap, Wrapf
)

func WithStack(err error) error { return err }

func Wrapf(err error, format string, operands ...any) error {
	return Wrap(err, fmt.Sprintf(format, operands...))
}

func Wrap(err error, message string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", message, err)
}
