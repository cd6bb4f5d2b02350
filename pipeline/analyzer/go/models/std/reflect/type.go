package reflect

import "models/host"

type Kind uint

const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer

	Ptr = Pointer
)

func (k Kind) String() string {
	const names = "invalid bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 " +
		"complex64 complex128 array chan func interface map ptr slice string struct unsafe.Pointer"
	return host.Fields(names)[k]
}

// Type is an interface so that it can be nil. Only number implements it.
type Type interface {
	Kind() Kind
	Elem() Type
	NumField() int
	Field(at int) StructField
}

type number int

func numberOf(t Type) int { return int(host.As[number](t)) }

func TypeOf(value any) Type {
	if found := host.TypeOf(value); host.IsUnknown(found) || found >= 0 {
		return number(found)
	}
	return nil
}

func TypeFor[T any]() Type    { return TypeOf((*T)(nil)).Elem() }
func PointerTo(t Type) Type   { return number(host.PointerTo(numberOf(t))) }
func PtrTo(t Type) Type       { return PointerTo(t) }
func DeepEqual(a, b any) bool { return host.DeepEqual(a, b) }

func (t number) Kind() Kind                 { return Kind(host.Kind(int(t))) }
func (t number) String() string             { return host.TypeText(int(t)) }
func (t number) Key() Type                  { return t.In(0) }
func (t number) In(at int) Type             { return number(host.Parts(int(t))[at]) }
func (t number) Out(at int) Type            { return t.In(t.NumIn() + at) }
func (t number) Len() int                   { return host.Size(int(t)) }
func (t number) NumIn() int                 { return host.Size(int(t)) }
func (t number) NumField() int              { return host.Size(int(t)) }
func (t number) NumOut() int                { return len(host.Parts(int(t))) - t.NumIn() }
func (t number) Implements(other Type) bool { return host.Implements(int(t), numberOf(other)) }
func (t number) Elem() Type                 { return t.In(len(host.Parts(int(t))) - 1) }

func (t number) AssignableTo(other Type) bool {
	return Type(t) == other || (other.Kind() == Interface && t.Implements(other))
}

func (t number) Name() string {
	_, name := host.TypeName(int(t))
	return name
}

func (t number) PkgPath() string {
	path, _ := host.TypeName(int(t))
	return path
}

func (t number) Field(at int) StructField {
	name, field, tag, embedded, exported := host.Field(int(t), at)
	result := StructField{Name: name, Type: number(field), Tag: StructTag(tag), Index: []int{at}, Anonymous: embedded}
	if !exported {
		result.PkgPath = host.UnknownText(host.Unmodelled, "a field's package is not modelled")
	}
	return result
}

func (t number) Fields() func(func(StructField) bool) {
	return func(yield func(StructField) bool) {
		for at := range t.NumField() {
			yield(t.Field(at))
		}
	}
}

func (t number) FieldByName(name string) (StructField, bool) {
	for _, field := range VisibleFields(t) {
		if field.Name == name {
			return field, true
		}
	}
	return StructField{}, false
}

type StructField struct {
	Name, PkgPath string
	Type          Type
	Tag           StructTag
	Index         []int
	Anonymous     bool
}

func (f StructField) IsExported() bool { return f.PkgPath == "" }

type StructTag string

func (t StructTag) Lookup(key string) (string, bool) { return host.Tag(string(t), key) }

func (t StructTag) Get(key string) string {
	value, _ := host.Tag(string(t), key)
	return value
}

// VisibleFields keeps, of the fields of one name, the one that alone is shallowest.
func VisibleFields(t Type) []StructField {
	all, hasEmbedded := gather(t, nil, map[Type]bool{})
	if !hasEmbedded {
		return all
	}
	var visible []StructField
	for _, field := range all {
		rivals := 0
		for at := range all {
			if all[at].Name == field.Name && len(all[at].Index) <= len(field.Index) {
				rivals++
			}
		}
		if rivals == 1 {
			visible = append(visible, field)
		}
	}
	return visible
}

func gather(t Type, index []int, inside map[Type]bool) (all []StructField, hasEmbedded bool) {
	inside[t] = true
	for at := range t.NumField() {
		field := t.Field(at)
		field.Index = append(index, at)
		all = append(all, field)
		if inner := field.Type; field.Anonymous && !host.IsUnknown(inner.Kind()) {
			if inner.Kind() == Pointer {
				inner = inner.Elem()
			}
			if !host.IsUnknown(inner.Kind()) && inner.Kind() == Struct && !inside[inner] {
				promoted, _ := gather(inner, field.Index, inside)
				all, hasEmbedded = append(all, promoted...), true
			}
		}
	}
	delete(inside, t)
	return all, hasEmbedded
}
