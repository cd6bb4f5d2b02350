package math

const (
	MaxInt     = MaxInt64
	MaxInt64   = 9223372036854775807
	MaxInt32   = 2147483647
	MinInt32   = -2147483648
	MaxUint32  = 4294967295
	MaxInt16   = 32767
	MaxUint16  = 65535
	MaxUint8   = 255
	MaxFloat64 = 1.7976931348623157e308
)
