// The attributes that shape schemas. Members beyond the real ones give src/schema/annotations.rs its keywords.
class DescriptionAttribute(string description = "")
{
    protected string DescriptionValue { get; set; } = description;
    public virtual string Description => DescriptionValue;
}

class DisplayNameAttribute(string displayName = "")
{
    public virtual string DisplayName => displayName;
}

class DefaultValueAttribute
{
    public object Value { get; }
    public DefaultValueAttribute(object value) { Value = value; }
    public DefaultValueAttribute(Type type, string value) { Value = Analyzer.NotModelled("a default that is converted from text"); }
}

record AIParameterNameAttribute(string Name);
record JsonPropertyNameAttribute(string Name);
record JsonStringEnumMemberNameAttribute(string Name);
record JsonExtensionDataAttribute;
record JsonDerivedTypeAttribute(Type DerivedType, object TypeDiscriminator = null);
record JsonConverterAttribute(Type ConverterType = null);
record JsonUnmappedMemberHandlingAttribute(int Handling);
enum JsonUnmappedMemberHandling { Skip, Disallow }
enum JsonIgnoreCondition { Never, Always, WhenWritingDefault, WhenWritingNull, WhenWriting, WhenReading }

class JsonIgnoreAttribute
{
    public JsonIgnoreCondition Condition { get; set; } = JsonIgnoreCondition.Always;
}

record RegularExpressionAttribute(string Pattern);
record MinLengthAttribute(int Length);
record MaxLengthAttribute(int Length = -1);
record Base64StringAttribute(string Encoding = "base64");

class LengthAttribute(int minimumLength, int maximumLength)
{
    public object LeastLength => minimumLength > 0 ? minimumLength : null;
    public int MaximumLength => maximumLength;
}

class StringLengthAttribute(int maximumLength)
{
    public int MinimumLength { get; set; }
    public object LeastLength => MinimumLength > 0 ? MinimumLength : null;
    public int MaximumLength => maximumLength;
}

class RangeAttribute(object minimum, object maximum)
{
    public RangeAttribute(Type type, string minimum, string maximum) : this(minimum, maximum) { }
    public bool MinimumIsExclusive { get; set; }
    public bool MaximumIsExclusive { get; set; }
    public object InclusiveMinimum => MinimumIsExclusive ? null : minimum;
    public object ExclusiveMinimum => MinimumIsExclusive && (minimum is string || minimum > 0) ? minimum : null;
    public object InclusiveMaximum => MaximumIsExclusive ? null : maximum;
    public object ExclusiveMaximum => MaximumIsExclusive ? maximum : null;
}

class AllowedValuesAttribute(params object[] values)
{
    public object Listed => values.Any(value => value != null) ? Analyzer.ToJson(values.Where(value => value != null), "", false) : null;
}

class DeniedValuesAttribute(params object[] values)
{
    public object Negated => new JsonObject { ["enum"] = Analyzer.ToJson(values.Where(value => value != null), "", false) };
}

enum DataType
{
    Custom, DateTime, Date, Time, Duration, PhoneNumber, Currency, Text, Html, MultilineText, EmailAddress, Password, Url,
    ImageUrl, CreditCard, PostalCode, Upload,
}

class DataTypeAttribute(object dataType)
{
    public string MediaType => dataType == DataType.ImageUrl ? "image/*" : null;
    public string Format => dataType switch
    {
        DataType.DateTime => "date-time",
        DataType.Date => "date",
        DataType.Time => "time",
        DataType.EmailAddress => "email",
        DataType.Url or DataType.ImageUrl => "uri",
        _ => null,
    };
}

class EmailAddressAttribute() : DataTypeAttribute(DataType.EmailAddress);
class UrlAttribute() : DataTypeAttribute(DataType.Url);
