package regexp

import "models/host"

type Regexp struct{ pattern string }

func MustCompile(pattern string) *Regexp      { return &Regexp{pattern} }
func Compile(pattern string) (*Regexp, error) { return &Regexp{pattern}, nil }

func MatchString(pattern, text string) (bool, error) {
	return MustCompile(pattern).MatchString(text), nil
}

func (r *Regexp) String() string               { return r.pattern }
func (r *Regexp) MatchString(text string) bool { return len(host.Matches(r.pattern, text)) > 0 }

func (r *Regexp) Longest() {
	r.pattern = host.UnknownText(host.Unmodelled, "longest matches are not modelled")
}

func (r *Regexp) ReplaceAllString(text, template string) string {
	return host.ReplaceMatches(r.pattern, text, template)
}

func (r *Regexp) ReplaceAllStringFunc(text string, change func(string) string) string {
	done, from := "", 0
	for _, bounds := range host.Matches(r.pattern, text) {
		done, from = done+text[from:bounds[0]]+change(text[bounds[0]:bounds[1]]), bounds[1]
	}
	return done + text[from:]
}

func (r *Regexp) FindAllStringSubmatch(text string, most int) (all [][]string) {
	matches := host.Matches(r.pattern, text)
	if host.IsUnknown(matches) {
		return host.Like[[][]string](matches)
	}
	for _, bounds := range matches {
		groups := make([]string, len(bounds)/2)
		for at := range groups {
			if bounds[2*at] >= 0 {
				groups[at] = text[bounds[2*at]:bounds[2*at+1]]
			}
		}
		if most < 0 || len(all) < most {
			all = append(all, groups)
		}
	}
	return all
}

func (r *Regexp) FindStringSubmatch(text string) []string {
	for _, groups := range r.FindAllStringSubmatch(text, 1) {
		return groups
	}
	return nil
}

func (r *Regexp) FindString(text string) string {
	for _, groups := range r.FindAllStringSubmatch(text, 1) {
		return groups[0]
	}
	return ""
}
