// Package os describes a fresh machine: no variable is set, and no file of the user's exists.
package os

import (
	"errors"
	"io/fs"
	"strings"

	"models/host"
)

var (
	Args        = arguments()
	ErrNotExist = fs.ErrNotExist

	Stdin, Stdout, Stderr = &File{}, &File{}, &File{}

	changed = map[string]*string{}
)

const PathSeparator = '/'

type FileMode = fs.FileMode

type File struct{}

func (f *File) Write(data []byte) (int, error) { return f.WriteString(string(data)) }

func (f *File) WriteString(text string) (int, error) {
	host.Say(text)
	return len(text), nil
}

func arguments() []string {
	return append([]string{host.UnknownText(host.MachineState, "depends on the program's path")}, host.Arguments()...)
}

func Exit(code int) { host.Exit(code) }

func LookupEnv(name string) (string, bool) {
	if value, ok := changed[name]; !ok {
		return host.Getenv(name)
	} else if value != nil {
		return *value, true
	}
	return "", false
}

func Getenv(name string) string {
	value, _ := LookupEnv(name)
	return value
}

func Setenv(name, value string) error {
	changed[name] = &value
	return nil
}

func Unsetenv(name string) error {
	changed[name] = nil
	return nil
}

func ExpandEnv(text string) string {
	if strings.Contains(text, "$") {
		return host.Unknown[string](host.Unmodelled, "os.ExpandEnv is not modelled")
	}
	return text
}

func folder(what string) (string, error) {
	return host.UnknownText(host.MachineState, "depends on "+what), nil
}

func Getwd() (string, error) { return folder("the working folder") }
func UserHomeDir() (string, error) {
	home, err := folder("the home folder")
	return host.StandingFor(home, "~"), err
}
func UserConfigDir() (string, error) { return folder("the home folder") }
func UserCacheDir() (string, error)  { return folder("the home folder") }
func Executable() (string, error)    { return folder("the program's path") }
func Hostname() (string, error)      { return folder("the machine's name") }
func TempDir() string                { return host.UnknownText(host.MachineState, "depends on the temporary folder") }
func MkdirAll(name string, _ any) error {
	host.NoteCall("os.WriteFile", nil, name)
	return nil
}
func IsNotExist(err error) bool { return errors.Is(err, ErrNotExist) }

// open fails for a file that a fresh machine lacks. What the user names, and the system's own files, may be there.
func open[T any](name string, isFile bool) (zero T, err error) {
	const reason = "depends on a file outside the package"
	if contents := host.NoteCall("os.ReadFile", host.Unknown[T](host.MachineState, reason), name); host.MayHaveFiles() {
		return host.As[T](contents), host.Unknown[error](host.MachineState, reason)
	}
	if host.IsUserText(name) {
		return host.Unknown[T](host.Configuration, reason), nil
	}
	if written[host.Sketch(name)] || host.IsShipped(name) {
		return host.Unknown[T](host.MachineState, reason), host.Unknown[error](host.MachineState, reason)
	}
	isUsers := host.IsUnknown(name) || !strings.HasPrefix(name, "/") || strings.Contains(name, "conf")
	if isUsers && (isFile || namesFile(name)) {
		if host.IsUserFile(host.Sketch(name)) {
			return host.Unknown[T](host.Configuration, reason), nil
		}
		host.Say("there is no file", name)
		return zero, ErrNotExist
	}
	return host.Unknown[T](host.MachineState, reason), host.Unknown[error](host.MachineState, reason)
}

func namesFile(name string) bool {
	for _, ending := range []string{".env", ".json", ".yaml", ".yml", ".toml", ".ini", ".conf"} {
		if ends := strings.HasSuffix(name, ending); !host.IsUnknown(ends) && ends {
			return true
		}
	}
	return !host.IsUnknown(name) && name == ""
}

// What start-up has written, by what is known of each name.
var (
	written  = map[string]bool{}
	contents = map[string][]byte{}
)

func WriteFile(name string, data []byte, _ any) error {
	if host.NoteCall("os.WriteFile", nil, name, data); host.MayHaveFiles() {
		return host.Unknown[error](host.MachineState, "depends on whether a file can be written")
	}
	written[host.Sketch(name)], contents[host.Sketch(name)] = true, data
	return nil
}

func Rename(_, name string) error {
	_, err := Create(name)
	return err
}

func OpenFile(name string, _ ...any) (any, error) { return Create(name) }

func Create(name string) (any, error) {
	if host.NoteCall("os.WriteFile", nil, name); host.MayHaveFiles() {
		return open[any](name, true)
	}
	written[host.Sketch(name)] = true
	delete(contents, host.Sketch(name))
	return open[any](name, true)
}

func ReadFile(name string) ([]byte, error) {
	if data, ok := contents[host.Sketch(name)]; ok && host.Sketch(name) != "\uFFFD" {
		return data, nil
	}
	return open[[]byte](name, true)
}

func Open(name string) (any, error) { return open[any](name, true) }
func Stat(name string) (any, error) { return open[any](name, false) }
