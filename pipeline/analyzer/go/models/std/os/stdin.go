package os

import "models/host"

// NextLine gives a client's next request, where the program may answer it by hand.
func (f *File) NextLine() string {
	if f == Stdin && host.ExpectsConversation() {
		return host.ReadRequest() + "\n"
	}
	return host.Unknown[string](host.RunTimeInput, "comes from the standard input")
}
