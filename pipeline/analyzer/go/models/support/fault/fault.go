// Package fault makes the errors whose real text is not modelled.
package fault

import "models/host"

type unworded struct{ _ bool }

func (*unworded) Error() string { return Text() }

// Text stands for the text of any such error.
func Text() string {
	return host.UnknownText(host.Unmodelled, "the text of this error is not modelled")
}

// New takes what went wrong in our own words, which may explain a failing exit.
func New(words string) error {
	host.Say(words)
	return &unworded{}
}
