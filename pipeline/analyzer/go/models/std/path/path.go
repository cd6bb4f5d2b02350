package path

import (
	"strings"

	"models/host"
)

func Join(parts ...string) string {
	var filled []string
	for _, part := range parts {
		if host.IsUnknown(part) || part != "" {
			filled = append(filled, part)
		}
	}
	if len(filled) == 0 {
		return ""
	}
	return Clean(strings.Join(filled, "/"))
}

func Clean(name string) string {
	if host.IsUnknown(name) {
		return name
	}
	var kept []string
	for _, part := range strings.Split(name, "/") {
		if last := len(kept) - 1; part == ".." && last >= 0 && kept[last] != ".." {
			kept = kept[:last]
		} else if part != "" && part != "." && (part != ".." || !IsAbs(name)) {
			kept = append(kept, part)
		}
	}
	if IsAbs(name) {
		return "/" + strings.Join(kept, "/")
	} else if len(kept) == 0 {
		return "."
	}
	return strings.Join(kept, "/")
}

func IsAbs(name string) bool { return strings.HasPrefix(name, "/") }
func Dir(name string) string { return Clean(name[:strings.LastIndex(name, "/")+1]) }

func Base(name string) string {
	if host.IsUnknown(name) {
		return host.Like[string](name)
	} else if name == "" {
		return "."
	} else if name = strings.TrimRight(name, "/"); name == "" {
		return "/"
	}
	return name[strings.LastIndex(name, "/")+1:]
}

func Ext(name string) string {
	if at := strings.LastIndex(name, "."); at > strings.LastIndex(name, "/") {
		return name[at:]
	}
	return ""
}
