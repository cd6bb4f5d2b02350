package pflag

import "time"

func (s *FlagSet) String(name string, v string, _ string) *string { return define(s, &v, name, "", v) }
func (s *FlagSet) StringP(name, short string, v string, _ string) *string {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) StringVar(p *string, name string, v string, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) StringVarP(p *string, name, short string, v string, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetString(name string) (string, error) { return get[string](s, name) }

func (s *FlagSet) Bool(name string, v bool, _ string) *bool { return define(s, &v, name, "", v) }
func (s *FlagSet) BoolP(name, short string, v bool, _ string) *bool {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) BoolVar(p *bool, name string, v bool, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) BoolVarP(p *bool, name, short string, v bool, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetBool(name string) (bool, error) { return get[bool](s, name) }

func (s *FlagSet) Int(name string, v int, _ string) *int { return define(s, &v, name, "", v) }
func (s *FlagSet) IntP(name, short string, v int, _ string) *int {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) IntVar(p *int, name string, v int, _ string)         { define(s, p, name, "", v) }
func (s *FlagSet) IntVarP(p *int, name, short string, v int, _ string) { define(s, p, name, short, v) }
func (s *FlagSet) GetInt(name string) (int, error)                     { return get[int](s, name) }

func (s *FlagSet) Int64(name string, v int64, _ string) *int64 { return define(s, &v, name, "", v) }
func (s *FlagSet) Int64P(name, short string, v int64, _ string) *int64 {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) Int64Var(p *int64, name string, v int64, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) Int64VarP(p *int64, name, short string, v int64, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetInt64(name string) (int64, error) { return get[int64](s, name) }

func (s *FlagSet) Uint(name string, v uint, _ string) *uint { return define(s, &v, name, "", v) }
func (s *FlagSet) UintP(name, short string, v uint, _ string) *uint {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) UintVar(p *uint, name string, v uint, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) UintVarP(p *uint, name, short string, v uint, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetUint(name string) (uint, error) { return get[uint](s, name) }

func (s *FlagSet) Uint64(name string, v uint64, _ string) *uint64 { return define(s, &v, name, "", v) }
func (s *FlagSet) Uint64P(name, short string, v uint64, _ string) *uint64 {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) Uint64Var(p *uint64, name string, v uint64, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) Uint64VarP(p *uint64, name, short string, v uint64, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetUint64(name string) (uint64, error) { return get[uint64](s, name) }

func (s *FlagSet) Float64(name string, v float64, _ string) *float64 {
	return define(s, &v, name, "", v)
}
func (s *FlagSet) Float64P(name, short string, v float64, _ string) *float64 {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) Float64Var(p *float64, name string, v float64, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) Float64VarP(p *float64, name, short string, v float64, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetFloat64(name string) (float64, error) { return get[float64](s, name) }

func (s *FlagSet) Duration(name string, v time.Duration, _ string) *time.Duration {
	return define(s, &v, name, "", v)
}
func (s *FlagSet) DurationP(name, short string, v time.Duration, _ string) *time.Duration {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) DurationVar(p *time.Duration, name string, v time.Duration, _ string) {
	define(s, p, name, "", v)
}
func (s *FlagSet) DurationVarP(p *time.Duration, name, short string, v time.Duration, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetDuration(name string) (time.Duration, error) { return get[time.Duration](s, name) }

func (s *FlagSet) Int32(name string, v int32, _ string) *int32 { return define(s, &v, name, "", v) }
func (s *FlagSet) Int32P(name, short string, v int32, _ string) *int32 {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) Int32Var(p *int32, name string, v int32, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) Int32VarP(p *int32, name, short string, v int32, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetInt32(name string) (int32, error) { return get[int32](s, name) }

func (s *FlagSet) Uint16(name string, v uint16, _ string) *uint16 { return define(s, &v, name, "", v) }
func (s *FlagSet) Uint16P(name, short string, v uint16, _ string) *uint16 {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) Uint16Var(p *uint16, name string, v uint16, _ string) { define(s, p, name, "", v) }
func (s *FlagSet) Uint16VarP(p *uint16, name, short string, v uint16, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetUint16(name string) (uint16, error) { return get[uint16](s, name) }

func (s *FlagSet) StringSlice(name string, v []string, _ string) *[]string {
	return define(s, &v, name, "", v)
}
func (s *FlagSet) StringSliceP(name, short string, v []string, _ string) *[]string {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) StringSliceVar(p *[]string, name string, v []string, _ string) {
	define(s, p, name, "", v)
}
func (s *FlagSet) StringSliceVarP(p *[]string, name, short string, v []string, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetStringSlice(name string) ([]string, error) { return get[[]string](s, name) }

func (s *FlagSet) StringArray(name string, v []string, _ string) *[]string {
	return define(s, &v, name, "", v)
}
func (s *FlagSet) StringArrayP(name, short string, v []string, _ string) *[]string {
	return define(s, &v, name, short, v)
}
func (s *FlagSet) StringArrayVar(p *[]string, name string, v []string, _ string) {
	define(s, p, name, "", v)
}
func (s *FlagSet) StringArrayVarP(p *[]string, name, short string, v []string, _ string) {
	define(s, p, name, short, v)
}
func (s *FlagSet) GetStringArray(name string) ([]string, error) { return get[[]string](s, name) }

var (
	String, StringP, StringVar, StringVarP                     = CommandLine.String, CommandLine.StringP, CommandLine.StringVar, CommandLine.StringVarP
	Bool, BoolP, BoolVar, BoolVarP                             = CommandLine.Bool, CommandLine.BoolP, CommandLine.BoolVar, CommandLine.BoolVarP
	Int, IntP, IntVar, IntVarP                                 = CommandLine.Int, CommandLine.IntP, CommandLine.IntVar, CommandLine.IntVarP
	Duration, DurationP, DurationVar, DurationVarP             = CommandLine.Duration, CommandLine.DurationP, CommandLine.DurationVar, CommandLine.DurationVarP
	StringSlice, StringSliceP, StringSliceVar, StringSliceVarP = CommandLine.StringSlice, CommandLine.StringSliceP, CommandLine.StringSliceVar, CommandLine.StringSliceVarP
)
