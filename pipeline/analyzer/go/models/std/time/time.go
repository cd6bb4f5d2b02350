package time

import (
	"fmt"
	"models/support/fault"
	"strings"

	"models/host"
)

type Duration int64

const (
	Nanosecond  Duration = 1
	Microsecond          = 1000 * Nanosecond
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute

	RFC3339  = "2006-01-02T15:04:05Z07:00"
	DateOnly = "2006-01-02"
	DateTime = "2006-01-02 15:04:05"
)

func Sleep(Duration) { host.Sleep() }
func Now() Time      { return host.Unknown[Time](host.MachineState, "depends on the clock") }

// Time is known only when it is zero.
type Time struct{ isSet bool }

func (t Time) IsZero() bool { return !t.isSet }
func (Time) Wire() any      { return host.Unknown[any](host.Unmodelled, "a date is not modelled") }

func (t *Time) FromWire(any) error {
	*t = host.Unknown[Time](host.Unmodelled, "a date is not modelled")
	return nil
}

func (d Duration) Hours() float64      { return float64(d) / float64(Hour) }
func (d Duration) Minutes() float64    { return float64(d) / float64(Minute) }
func (d Duration) Seconds() float64    { return float64(d) / float64(Second) }
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }

func (d Duration) String() string {
	switch {
	case host.IsUnknown(d):
		return host.Like[string](d)
	case d < 0 || d%Millisecond != 0:
		return host.UnknownText(host.Unmodelled, "the text of this duration is not modelled")
	case d > 0 && d < Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < Minute:
		return fmt.Sprintf("%vs", d.Seconds())
	case d < Hour:
		return fmt.Sprintf("%dm%vs", int(d/Minute), (d % Minute).Seconds())
	}
	return fmt.Sprintf("%dh%dm%vs", int(d/Hour), int(d%Hour/Minute), (d % Minute).Seconds())
}

// roundingSlack keeps a product such as 0.29 * 1e9 from falling just short of a whole number.
const roundingSlack = 0.01

var units = map[string]Duration{"ns": Nanosecond, "us": Microsecond, "µs": Microsecond, "ms": Millisecond, "s": Second, "m": Minute, "h": Hour}

func ParseDuration(text string) (total Duration, err error) {
	if host.IsUnknown(text) {
		return host.Like[Duration](text), host.Like[error](text)
	} else if text == "0" {
		return 0, nil
	}
	rest, isNegative := strings.CutPrefix(text, "-")
	for isFirst := true; isFirst || rest != ""; isFirst = false {
		afterNumber := strings.TrimLeft(rest, "0123456789.")
		afterUnit := strings.TrimLeft(afterNumber, "nuµmsh")
		number, unit := host.ParseFloat(strings.TrimSuffix(rest, afterNumber)), units[strings.TrimSuffix(afterNumber, afterUnit)]
		if number == nil || unit == 0 {
			host.Say("invalid duration", text)
			return 0, fault.New("")
		}
		total, rest = total+Duration(number.(float64)*float64(unit)+roundingSlack), afterUnit
	}
	if isNegative {
		total = -total
	}
	return total, nil
}
