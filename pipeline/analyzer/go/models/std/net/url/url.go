package url

import (
	"strings"

	"models/host"
)

type URL struct {
	Scheme, Host, Path, RawPath, RawQuery, Fragment string

	User any
}

// Parse reads plain addresses. Of any other it knows nothing.
func Parse(text string) (*URL, error) {
	if host.IsUserText(text) {
		return &URL{Scheme: host.Like[string](text), Host: text, Path: host.Like[string](text), RawQuery: host.Like[string](text)}, nil
	} else if host.IsUnknown(text) {
		return host.Like[*URL](text), host.Like[error](text)
	} else if text == "" {
		return &URL{}, nil
	}
	scheme, rest, isAbsolute := strings.Cut(text, "://")
	if !isAbsolute || strings.ContainsAny(rest, "%@?#[{ ") {
		return Parse(host.UnknownText(host.Unmodelled, "parsing this address is not modelled"))
	}
	name, _, _ := strings.Cut(rest, "/")
	return &URL{Scheme: strings.ToLower(scheme), Host: name, Path: rest[len(name):]}, nil
}

func (u *URL) IsAbs() bool { return u.Scheme != "" }

func (u *URL) Hostname() string {
	if host.IsUnknown(u.Host) {
		return u.Host
	}
	name, _, _ := strings.Cut(u.Host, ":")
	return name
}

func (u *URL) Port() string {
	_, port, _ := strings.Cut(u.Host, ":")
	return port
}

func (u *URL) String() string {
	if host.IsUnknown(u.Host) {
		return u.Host
	} else if u.Scheme == "" || u.User != nil || u.RawQuery+u.Fragment != "" || !isPlain(u.Path) {
		return host.Unknown[string](host.Unmodelled, "the text of this address is not modelled")
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// isPlain tells whether a path is written as it stands.
func isPlain(path string) bool { return len(host.Matches(`^(/[\w/.~:@&=+$,;-]*)?$`, path)) > 0 }
