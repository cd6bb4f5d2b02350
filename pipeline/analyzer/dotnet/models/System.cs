// The parts of the base class library that start-up code commonly uses.
enum StringComparison { CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase }
enum StringComparer { CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase }
enum StringSplitOptions { None, RemoveEmptyEntries, TrimEntries }
enum BindingFlags { Default = 0, IgnoreCase = 1, DeclaredOnly = 2, Instance = 4, Static = 8, Public = 16, NonPublic = 32, FlattenHierarchy = 64 }

static class String
{
    public const string Empty = "";
    public static bool IsNullOrEmpty(string value) => value == null || value == "";
    public static bool IsNullOrWhiteSpace(string value) => IsNullOrEmpty(value) || (!Analyzer.IsUnknown(value) && value.Trim() == "");
    public static bool Equals(string a, string b, StringComparison comparisonType = StringComparison.Ordinal) =>
        a == null ? b == null : a.Equals(b, comparisonType);
    public static int Compare(string strA, string strB, StringComparison comparisonType = StringComparison.CurrentCulture) => Analyzer.Compare(strA, strB, comparisonType);
    public static int CompareOrdinal(string strA, string strB) => Compare(strA, strB, StringComparison.Ordinal);
    public static int CompareTo(this object value, object other) => Analyzer.Compare(value, other, null);
    public static string Concat(params object[] values) => Analyzer.Concatenate(values);
    public static string Format(string format, params object[] args) => Analyzer.Format(format, args);

    public static string Join(string separator, params object[] values)
    {
        var (text, between) = ("", "");
        foreach (var value in values)
        {
            text = $"{text}{between}{value}";
            between = separator;
        }
        return text;
    }
}

static class Char
{
    public static bool IsUpper(char c) => Analyzer.IsIn(c, "upper");
    public static bool IsLower(char c) => Analyzer.IsIn(c, "lower");
    public static bool IsDigit(char c) => Analyzer.IsIn(c, "digit");
    public static bool IsLetter(char c) => Analyzer.IsIn(c, "letter");
    public static bool IsLetterOrDigit(char c) => IsLetter(c) || IsDigit(c);
    public static bool IsWhiteSpace(char c) => Analyzer.IsIn(c, "space");
    public static char ToLower(char c) => c.ToLower();
    public static char ToLowerInvariant(char c) => c.ToLower();
    public static char ToUpper(char c) => c.ToUpper();
    public static char ToUpperInvariant(char c) => c.ToUpper();
}

static class Boolean
{
    public static bool Parse(string value) => TryParse(value, out var result) ? result : throw new FormatException("a text is not a boolean");

    public static bool TryParse(string value, out bool result)
    {
        result = value?.Trim().ToLower() == "true";
        return result || value?.Trim().ToLower() == "false";
    }
}

static class Int32
{
    public const int MaxValue = 2147483647, MinValue = -2147483648;

    public static int Parse(string s)
    {
        if (TryParse(s, out var result)) return result;
        if (s == null) throw new ArgumentNullException("a text is missing");
        if (Analyzer.ParseInteger(s) != null) throw new OverflowException("a number is too large");
        throw new FormatException("a text is not a number");
    }

    public static bool TryParse(string s, out int result)
    {
        var number = s == null ? null : Analyzer.ParseInteger(s);
        if (!Analyzer.IsUnknown(number) && (number < MinValue || number > MaxValue)) number = null;
        result = number ?? 0;
        return number != null;
    }
}

static class Int64
{
    public const long MaxValue = 9223372036854775807;
}

static class Double
{
    public const double MaxValue = 1.7976931348623157E+308, MinValue = -1.7976931348623157E+308;
}

static class Enum
{
    public static T[] GetValues<T>() => Analyzer.EnumValues(typeof(T));
    public static object[] GetValues(Type enumType) => Analyzer.EnumValues(enumType);
    public static string[] GetNames<T>() => GetNames(typeof(T));
    public static string[] GetNames(Type enumType) => GetValues(enumType).Select(value => value.ToString());
    public static T Parse<T>(string value, bool ignoreCase = false) => Named(typeof(T), value, ignoreCase) ?? throw new ArgumentException("no such enum value");
    public static bool TryParse<T>(string value, out T result) => TryParse<T>(value, false, out result);

    public static bool TryParse<T>(string value, bool ignoreCase, out T result)
    {
        var found = value == null ? null : Named(typeof(T), value, ignoreCase);
        result = found ?? Analyzer.DefaultOf(typeof(T));
        return found != null;
    }

    public static object Named(Type type, string name, bool ignoresCase)
    {
        if (!Analyzer.IsUnknown(name) && (name.Contains(",") || Analyzer.ParseInteger(name) != null)) return Analyzer.NotModelled("parsing a number or flags as an enum");
        foreach (var value in GetValues(type))
            if (value.ToString().Equals(name.Trim(), ignoresCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal)) return value;
        return null;
    }
}

class StringBuilder
{
    string text = "";
    public StringBuilder(string value, int capacity = 0) { text = value; }
    public StringBuilder(int capacity = 0) { }
    public int Length { get => text.Length; set => text = text.Substring(0, value); }
    public StringBuilder Append(object value) => Set($"{text}{value}");
    public StringBuilder Append(ref AppendInterpolatedStringHandler handler) => this;
    public StringBuilder AppendLine(ref AppendInterpolatedStringHandler handler) => AppendLine();
    public StringBuilder AppendLine(object value = null) => Set($"{text}{value}{Environment.NewLine}");
    public StringBuilder Clear() => Set("");
    public override string ToString() => text;
    StringBuilder Unmodelled(string name, Type[] types, object[] arguments, object result) => Set(result);

    StringBuilder Set(string value)
    {
        text = value;
        return this;
    }
}

static class Environment
{
    public const int CurrentManagedThreadId = 1;
    public static string NewLine => Analyzer.UnknownText("machine_state", "depends on the platform's line ending");
    public static string CurrentDirectory => Analyzer.UnknownText("machine_state", "depends on the current folder");
    public static string GetFolderPath(object folder) => Analyzer.UnknownText("machine_state", "depends on the user's folders");
    public static string GetEnvironmentVariable(string variable, object target = null) =>
        Analyzer.IsUnknown(variable) ? variable : Written.TryGetValue(variable, out var value) ? value : Analyzer.Variable(variable) ?? null;
    public static void SetEnvironmentVariable(string variable, string value)
    {
        if (!Analyzer.IsUnknown(variable)) Written[variable] = value;
    }
    public static string[] GetCommandLineArgs() => [Analyzer.UnknownText("machine_state", "is the program's path"), .. Analyzer.Arguments()];
    public static EnvironmentVariables GetEnvironmentVariables() => new();
    public static void Exit(int exitCode) => Analyzer.Exit(exitCode);
    static readonly Dictionary<string, string> Written = new();
}

class EnvironmentVariables : IDictionary
{
    public string this[string name] => Environment.GetEnvironmentVariable(name);
    public bool Contains(string name) => this[name] != null;
}

// The last line that a program prints before it gives up usually names what it lacks.
class Console
{
    public static Console Error => new();
    public static Console Out => new();
    public static Console OpenStandardOutput() => new();
    public static StandardInput In => new();
    public static StandardInput OpenStandardInput() => new();
    public static string ReadLine() => In.ReadLine();
    public static void Flush() { }
    public static void FlushAsync(object cancellationToken = null) { }
    public static void WriteLine(object value = null) => Analyzer.NoteWords(value);
    public static void WriteLineAsync(object value = null) => Analyzer.NoteWords(value);
}

static class Task
{
    public static object CompletedTask => null;
    public static object FromResult<T>(T result) => result;
    public static object Run(Delegate function, object cancellationToken = null) => Analyzer.Spawn(function);
    public static object Delay(object delay, object cancellationToken = null) => Analyzer.Sleep();
    public static object[] WhenAll(params object[] tasks) => tasks.Select(task => Analyzer.Await(task));
    public static void WaitAll(params object[] tasks) => WhenAll(tasks);
}

static class Thread
{
    public static void Sleep(object timeout) => Analyzer.Sleep();
}

static class ValueTask
{
    public static object CompletedTask => null;
    public static object FromResult<T>(T result) => result;
}

class Lazy<T>(Delegate valueFactory = null, object mode = null)
{
    object value;
    public T Value => value ??= valueFactory == null ? new T() : valueFactory();
}

static class Array
{
    public static T[] Empty<T>() => [];
    public static bool Exists(object[] array, Delegate match) => array.Any(match);
    public static int IndexOf(object[] array, object value) => array.IndexOf(value);
    public static int FindIndex(object[] array, Delegate match) => array.FindIndex(match);
    public static void Sort(object[] array) => array.Sort();
    public static void Sort(object[] array, Delegate comparison) => array.Sort(comparison);
    public static void Sort(object[] array, StringComparer comparer) => array.Sort(comparer);
    public static void Reverse(object[] array) => Analyzer.Refill(array, Enumerable.Reverse(array));
}

static class ImmutableArray
{
    public static ImmutableArray<T> Create<T>(params T[] items) => [.. items];
}

static class Activator
{
    public static T CreateInstance<T>() => new T();
    public static object CreateInstance(Type type, params object[] args) => Analyzer.Create(type, args);
}

static class Type
{
    public static object GetTypeFromHandle(object handle) => handle;
}

static class Assembly
{
    public static object GetExecutingAssembly() => Analyzer.CallingAssembly();
    public static object GetCallingAssembly() => Analyzer.CallersAssembly();
    public static object GetEntryAssembly() => Analyzer.EntryAssembly();
    public static object Load(string assemblyString) => Analyzer.NamedAssembly(assemblyString);
    public static object GetAssembly(object type) => type.Assembly;
}
