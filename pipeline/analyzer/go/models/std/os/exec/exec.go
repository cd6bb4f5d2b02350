package exec

import "models/host"

func LookPath(name string) (string, error) {
	reason := "depends on whether " + name + " is installed"
	return host.UnknownText(host.MachineState, reason), host.Unknown[error](host.MachineState, reason)
}

func Command(name string, words ...string) any {
	host.NoteProcess()
	command := host.Unknown[any](host.RunTimeInput, "comes from another process")
	return host.NoteCall("os/exec.Command", command, name, words)
}

func CommandContext(_ any, name string, words ...string) any { return Command(name, words...) }
