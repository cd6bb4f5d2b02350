package unicode

import "models/host"

const MaxASCII = '\x7f'

func IsUpper(r rune) bool  { return host.IsClass(r, "upper") }
func IsLower(r rune) bool  { return host.IsClass(r, "lower") }
func IsLetter(r rune) bool { return host.IsClass(r, "letter") }
func IsDigit(r rune) bool  { return host.IsClass(r, "digit") }
func IsNumber(r rune) bool { return host.IsClass(r, "number") }
func IsSpace(r rune) bool  { return host.IsClass(r, "space") }
func ToUpper(r rune) rune  { return []rune(host.ToUpper(string(r)))[0] }
func ToLower(r rune) rune  { return []rune(host.ToLower(string(r)))[0] }
