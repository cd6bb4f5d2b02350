package viper

import (
	"fmt"
	"models/support/fault"
	"os"
	"reflect"
	"strings"
	"time"

	"models/host"
	"models/libraries/pflag"
	"models/support/settings"
)

type ConfigFileNotFoundError struct{}

func (ConfigFileNotFoundError) Error() string { return fault.Text() }

type Viper struct {
	overrides, defaults map[string]any

	flags       map[string]*pflag.Flag
	variables   map[string][]string
	prefix      string
	replacer    *strings.Replacer
	isAutomatic bool
	file        string
	// What a configuration that cannot be read may hold.
	unread any
}

func New() *Viper {
	return &Viper{overrides: map[string]any{}, defaults: map[string]any{}, flags: map[string]*pflag.Flag{}, variables: map[string][]string{}}
}

func NewWithOptions(...any) *Viper {
	v := New()
	v.unread = host.Unknown[any](host.Unmodelled, "viper's options are not modelled")
	return v
}

func (v *Viper) SetEnvPrefix(prefix string)            { v.prefix = prefix + "_" }
func (v *Viper) SetEnvKeyReplacer(r *strings.Replacer) { v.replacer = r }
func (v *Viper) AutomaticEnv()                         { v.isAutomatic = true }
func (v *Viper) SetConfigFile(name string)             { v.file = name }
func (v *Viper) ConfigFileUsed() string                { return v.file }
func (v *Viper) Set(key string, value any)             { put(v.overrides, key, value) }
func (v *Viper) SetDefault(key string, value any)      { put(v.defaults, key, value) }
func (v *Viper) MergeInConfig() error                  { return v.ReadInConfig() }

func put(layer map[string]any, key string, value any) {
	if group, ok := value.(map[string]any); !host.IsUnknown(value) && ok {
		for name, inner := range group {
			put(layer, key+"."+name, inner)
		}
	}
	layer[strings.ToLower(key)] = value
}

func (v *Viper) ReadInConfig() error {
	if host.IsUserText(v.file) {
		return v.ReadConfig(nil)
	} else if host.IsUnknown(v.file) || v.file != "" {
		return os.ErrNotExist
	}
	return ConfigFileNotFoundError{}
}

func (v *Viper) ReadConfig(any) error {
	v.unread = host.Unknown[any](host.Configuration, "depends on a configuration file")
	return nil
}

func (v *Viper) BindPFlag(key string, flag *pflag.Flag) error {
	if flag == nil {
		v.defaults[strings.ToLower(key)] = host.Unknown[any](host.Unmodelled, "the flag for "+key+" is not modelled")
	} else {
		v.flags[strings.ToLower(key)] = flag
	}
	return nil
}

func (v *Viper) BindPFlags(set *pflag.FlagSet) error {
	set.VisitAll(func(flag *pflag.Flag) { _ = v.BindPFlag(flag.Name, flag) })
	return nil
}

func (v *Viper) MustBindEnv(names ...string) { _ = v.BindEnv(names...) }

func (v *Viper) BindEnv(names ...string) error {
	key, variables := strings.ToLower(names[0]), names[1:]
	if len(variables) == 0 {
		variables = []string{strings.ToUpper(v.prefix + key)}
	}
	v.variables[key] = append(v.variables[key], variables...)
	return nil
}

func (v *Viper) find(key string, takesFlagDefault bool) any {
	key = strings.ToLower(key)
	flag, variables := v.flags[key], v.variables[key]
	if value, ok := v.overrides[key]; ok {
		return value
	} else if flag != nil && flag.Changed {
		return flag.Current()
	} else if v.isAutomatic {
		variables = append([]string{strings.ToUpper(v.prefix + key)}, variables...)
	}
	for _, name := range variables {
		if v.replacer != nil {
			name = v.replacer.Replace(name)
		}
		if text := os.Getenv(name); text != "" {
			return text
		}
	}
	if host.IsUnknown(v.unread) {
		return host.Like[any](v.unread)
	} else if value, ok := v.defaults[key]; ok || flag == nil || !takesFlagDefault {
		return value
	}
	return flag.Current()
}

func (v *Viper) Get(key string) any    { return v.find(key, true) }
func (v *Viper) IsSet(key string) bool { return v.find(key, false) != nil }

func cast[T any](value any) (result T) {
	_ = assign(reflect.ValueOf(&result).Elem(), value)
	return result
}

func assign(target reflect.Value, value any) error {
	if host.IsUnknown(value) || (value != nil && reflect.TypeOf(value) == target.Type()) {
		host.Store(target.Addr().Interface(), value)
	} else if value != nil && value != "" {
		if reflect.TypeOf(value).Kind() >= reflect.Array && reflect.TypeOf(value).Kind() != reflect.String {
			return assign(target, host.Unknown[any](host.Unmodelled, "converting this setting is not modelled"))
		}
		return settings.Store(target, fmt.Sprint(value))
	}
	return nil
}

func (v *Viper) GetString(key string) string          { return cast[string](v.Get(key)) }
func (v *Viper) GetBool(key string) bool              { return cast[bool](v.Get(key)) }
func (v *Viper) GetInt(key string) int                { return cast[int](v.Get(key)) }
func (v *Viper) GetInt64(key string) int64            { return cast[int64](v.Get(key)) }
func (v *Viper) GetFloat64(key string) float64        { return cast[float64](v.Get(key)) }
func (v *Viper) GetDuration(key string) time.Duration { return cast[time.Duration](v.Get(key)) }

func (v *Viper) GetStringSlice(key string) []string {
	if text, ok := v.Get(key).(string); ok {
		return strings.Fields(text)
	}
	return cast[[]string](v.Get(key))
}

func (v *Viper) Unmarshal(target any, _ ...any) error {
	return v.fill(reflect.ValueOf(target).Elem(), "")
}

func (v *Viper) UnmarshalKey(key string, target any, _ ...any) error {
	if value := reflect.ValueOf(target).Elem(); !settings.IsGroup(value) {
		return assign(value, v.Get(key))
	}
	return v.fill(reflect.ValueOf(target).Elem(), key+".")
}

// fill reads only the keys that have been declared: a variable alone does not make one.
func (v *Viper) fill(structure reflect.Value, prefix string) error {
	if !settings.IsGroup(structure) {
		return assign(structure, host.Unknown[any](host.Unmodelled, "decoding settings into this type is not modelled"))
	}
	return settings.Each(structure, func(field reflect.StructField, value reflect.Value) error {
		name, options, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		if name == "" {
			name = field.Name
		}
		key := strings.ToLower(prefix + name)
		if strings.Contains(options, "squash") {
			return v.fill(value, prefix)
		} else if settings.IsGroup(value) {
			return v.fill(value, key+".")
		}
		if v.overrides[key] != nil || v.defaults[key] != nil || v.flags[key] != nil || v.variables[key] != nil || host.IsUnknown(v.unread) {
			if err := assign(value, v.Get(key)); err != nil {
				return fault.New("the setting " + key + " cannot be decoded")
			}
		}
		for other := range v.defaults {
			if strings.HasPrefix(other, key+".") {
				return v.fill(value, key+".")
			}
		}
		return nil
	})
}

var shared = New()

func GetViper() *Viper { return shared }

var (
	SetEnvPrefix, SetEnvKeyReplacer, AutomaticEnv = shared.SetEnvPrefix, shared.SetEnvKeyReplacer, shared.AutomaticEnv
	SetConfigFile, ConfigFileUsed                 = shared.SetConfigFile, shared.ConfigFileUsed
	ReadInConfig, MergeInConfig, ReadConfig       = shared.ReadInConfig, shared.MergeInConfig, shared.ReadConfig
	BindPFlag, BindPFlags, BindEnv, MustBindEnv   = shared.BindPFlag, shared.BindPFlags, shared.BindEnv, shared.MustBindEnv
	Set, SetDefault, Get, IsSet                   = shared.Set, shared.SetDefault, shared.Get, shared.IsSet
	GetString, GetBool, GetInt, GetInt64          = shared.GetString, shared.GetBool, shared.GetInt, shared.GetInt64
	GetFloat64, GetDuration, GetStringSlice       = shared.GetFloat64, shared.GetDuration, shared.GetStringSlice
	Unmarshal, UnmarshalKey                       = shared.Unmarshal, shared.UnmarshalKey
)
