package exec

import "models/host"

func LookPath(name string) (string, error) {
	reason := "depends on whether " + name + " is installed"
	return host.UnknownText(host.MachineState, reason), host.Unknown[error](host.MachineState, reason)
}

func Command(...any) any {
	host.NoteProcess()
	return host.Unknown[any](host.RunTimeInput, "comes from another process")
}

func CommandContext(...any) any { return Command() }
