package reflect

import "models/host"

// Value always holds a pointer to what it stands for.
type Value struct {
	pointer    any
	t          Type
	isSettable bool
}

func Zero(t Type) Value { return Value{pointer: host.New(numberOf(t)), t: t} }
func New(t Type) Value  { return ValueOf(host.New(numberOf(t))) }

func ValueOf(value any) Value {
	t := TypeOf(value)
	if !host.IsUnknown(t) && t == nil {
		return Value{}
	}
	made := Zero(t)
	host.Store(made.pointer, value)
	return made
}

func Indirect(v Value) Value {
	if v.Kind() == Pointer {
		return v.Elem()
	}
	return v
}

func (v Value) IsValid() bool      { return v.t != nil }
func (v Value) Type() Type         { return v.t }
func (v Value) Interface() any     { return host.Load(v.pointer) }
func (v Value) CanInterface() bool { return true }
func (v Value) CanSet() bool       { return v.isSettable }
func (v Value) CanAddr() bool      { return v.isSettable }
func (v Value) Addr() Value        { return ValueOf(v.pointer) }

func (v Value) IsZero() bool       { return host.DeepEqual(v.Interface(), Zero(v.t).Interface()) }
func (v Value) NumField() int      { return v.t.NumField() }
func (v Value) Len() int           { return len(host.As[[]any](v.Interface())) }
func (v Value) Index(at int) Value { return ValueOf(host.As[[]any](v.Interface())[at]) }
func (v Value) Bool() bool         { return host.As[bool](v.Interface()) }
func (v Value) Int() int64         { return host.As[int64](v.Interface()) }
func (v Value) Float() float64     { return host.As[float64](v.Interface()) }
func (v Value) String() string     { return host.As[string](v.Interface()) }

func (v Value) Set(other Value)         { host.Store(v.pointer, other.Interface()) }
func (v Value) SetString(text string)   { v.set(text) }
func (v Value) SetBool(truth bool)      { v.set(truth) }
func (v Value) SetInt(number int64)     { v.set(number) }
func (v Value) SetUint(number uint64)   { v.set(number) }
func (v Value) SetFloat(number float64) { v.set(number) }
func (v Value) set(value any)           { host.Store(v.pointer, host.Convert(numberOf(v.t), value)) }
func (v Value) Convert(t Type) Value    { return ValueOf(host.Convert(numberOf(t), v.Interface())) }

func (v Value) SetMapIndex(key, value Value) {
	host.As[map[any]any](v.Interface())[key.Interface()] = value.Interface()
}

func (v Value) Kind() Kind {
	if !host.IsUnknown(v.t) && v.t == nil {
		return Invalid
	}
	return v.t.Kind()
}

func (v Value) Elem() Value {
	if v.Kind() == Interface {
		return ValueOf(v.Interface())
	} else if v.IsNil() {
		return Value{}
	}
	return Value{v.Interface(), v.t.Elem(), true}
}

func (v Value) Field(at int) Value { return v.field(v.t.Field(at)) }

func (v Value) FieldByName(name string) Value {
	if field, ok := host.As[number](v.t).FieldByName(name); ok {
		return v.field(field)
	}
	return Value{}
}

func (v Value) field(field StructField) Value {
	return Value{host.FieldPointer(v.pointer, field.Name), field.Type, v.isSettable && field.IsExported()}
}

func MakeFunc(t Type, _ any) Value { return ValueOf(host.Stub(numberOf(t))) }

// IsNil holds for the zero Value too, which is what a nil pointer gives: nil does not keep its type.
func (v Value) IsNil() bool { return v.pointer == nil || v.Interface() == nil }
