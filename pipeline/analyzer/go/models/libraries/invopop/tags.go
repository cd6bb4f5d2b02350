package jsonschema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"models/host"
)

type keyword struct{ key, value string }

// keywords gives the `key=value` parts of a tag. Where commas may be escaped, `\,` does not end a part.
func keywords(tag string, hasEscapes bool) (all []keyword) {
	if hasEscapes {
		tag = strings.ReplaceAll(tag, `\,`, "\x00")
	}
	for _, part := range strings.Split(tag, ",") {
		if key, value, ok := strings.Cut(strings.ReplaceAll(part, "\x00", ","), "="); ok {
			all = append(all, keyword{key, value})
		}
	}
	return all
}

func (s *Schema) readTags(field reflect.StructField, parent *Schema, name string) {
	s.Description = field.Tag.Get("jsonschema_description")
	var rest []keyword
	for _, word := range keywords(field.Tag.Get("jsonschema"), true) {
		if !s.general(word, parent, name) {
			rest = append(rest, word)
		}
	}
	isQuoted := isRecent && slices.Contains(strings.Split(field.Tag.Get("json"), ",")[1:], "string")
	if isQuoted && (s.Type == "integer" || s.Type == "number" || s.Type == "boolean") {
		s.Type = "string"
	}
	var defaults []any
	for _, word := range rest {
		if s.Type != "array" {
			s.scalar(word)
		} else if strings.Contains(word.value, "=") {
			continue
		} else if word.key == "default" {
			defaults = append(defaults, word.value)
			s.Default = defaults
		} else {
			s.list(word)
		}
	}
	if extras := field.Tag.Get("jsonschema_extras"); extras != "" {
		for _, word := range keywords(extras, isRecent) {
			s.extra(word)
		}
	}
}

func (s *Schema) general(word keyword, parent *Schema, name string) bool {
	switch word.key {
	case "description":
		s.Description = word.value
	case "title":
		s.Title = word.value
	case "type":
		s.Type = word.value
	case "anchor":
		s.Anchor = word.value
	case "oneof_required", "anyof_required":
		groups := parent.branches(word.key)
		at := slices.IndexFunc(*groups, func(group *Schema) bool { return group.Title == word.value })
		if at < 0 {
			at, *groups = len(*groups), append(*groups, &Schema{Title: word.value})
		}
		(*groups)[at].Required = append((*groups)[at].Required, name)
	case "oneof_type", "anyof_type":
		s.Type = ""
		for _, kind := range strings.Split(word.value, ";") {
			*s.branches(word.key) = append(*s.branches(word.key), &Schema{Type: kind})
		}
	case "oneof_ref", "anyof_ref":
		if s.Items != nil {
			s = s.Items
		}
		s.Ref = ""
		for _, target := range strings.Split(word.value, ";") {
			*s.branches(word.key) = append(*s.branches(word.key), &Schema{Ref: target})
		}
	default:
		return false
	}
	return true
}

func (s *Schema) branches(key string) *[]*Schema {
	if strings.HasPrefix(key, "oneof") {
		return &s.OneOf
	}
	return &s.AnyOf
}

func count(text string) *uint64 {
	if number, err := strconv.ParseUint(text, 10, 64); err == nil {
		return &number
	}
	return nil
}

func (s *Schema) list(word keyword) {
	switch word.key {
	case "minItems":
		s.MinItems = count(word.value)
	case "maxItems":
		s.MaxItems = count(word.value)
	case "uniqueItems":
		s.UniqueItems = true
	case "format":
		s.Items.Format = word.value
	case "pattern":
		s.Items.Pattern = word.value
	default:
		s.Items.scalar(word)
	}
}

func (s *Schema) scalar(word keyword) {
	switch s.Type {
	case "string":
		s.text(word)
		s.sample(word.key, word.value)
	case "integer", "number":
		if host.ParseFloat(word.value) != nil {
			s.bound(word.key, json.Number(word.value))
			s.sample(word.key, json.Number(word.value))
		}
	case "boolean":
		if word.key == "default" && (word.value == "true" || word.value == "false") {
			s.Default = word.value == "true"
		}
	}
}

func (s *Schema) sample(key string, value any) {
	switch key {
	case "default":
		s.Default = value
	case "enum":
		s.Enum = append(s.Enum, value)
	case "example":
		s.Examples = append(s.Examples, value)
	}
}

func (s *Schema) text(word keyword) {
	switch word.key {
	case "format":
		s.Format = word.value
	case "pattern":
		s.Pattern = word.value
	case "minLength":
		s.MinLength = count(word.value)
	case "maxLength":
		s.MaxLength = count(word.value)
	case "readOnly":
		s.ReadOnly, _ = strconv.ParseBool(word.value)
	case "writeOnly":
		s.WriteOnly, _ = strconv.ParseBool(word.value)
	}
}

func (s *Schema) bound(key string, number json.Number) {
	switch key {
	case "minimum":
		s.Minimum = number
	case "maximum":
		s.Maximum = number
	case "exclusiveMinimum":
		s.ExclusiveMinimum = number
	case "exclusiveMaximum":
		s.ExclusiveMaximum = number
	case "multipleOf":
		s.MultipleOf = number
	}
}

// extra sets a keyword of the author's own. A text that is given again becomes a list.
func (s *Schema) extra(word keyword) {
	if s.Extras == nil {
		s.Extras = map[string]any{}
	}
	var value any = word.value
	switch earlier := s.Extras[word.key].(type) {
	case string:
		value = []string{earlier, word.value}
	case []string:
		value = append(earlier, word.value)
	case bool:
		value = word.value == "true" || word.value == "t"
	default:
		if word.key == "minimum" {
			value, _ = strconv.Atoi(word.value)
		} else if word.value == "true" || word.value == "false" {
			value = word.value == "true"
		}
	}
	s.Extras[word.key] = value
}
