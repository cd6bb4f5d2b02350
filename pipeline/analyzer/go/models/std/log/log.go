package log

import (
	"fmt"

	"models/host"
)

func Fatal(operands ...any)                 { fail(fmt.Sprintln(operands...)) }
func Fatalln(operands ...any)               { fail(fmt.Sprintln(operands...)) }
func Fatalf(format string, operands ...any) { fail(fmt.Sprintf(format, operands...)) }

func fail(message string) {
	host.Say(message)
	host.Exit(1)
}
