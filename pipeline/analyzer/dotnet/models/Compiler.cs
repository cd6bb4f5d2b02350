// What compiled code calls in place of `await`, `foreach`, interpolation and collection expressions.
class AsyncTaskMethodBuilder
{
    public object Task { get; set; }
    object result;
    public static AsyncTaskMethodBuilder Create() => new();

    public void Start<T>(ref T stateMachine)
    {
        var machine = stateMachine;
        Task = Analyzer.RunAsync(() => { machine.MoveNext(); return result; });
    }

    public void SetResult(object value = null) => result = value;
    public void SetException(object exception) => throw exception;
}

class AsyncValueTaskMethodBuilder : AsyncTaskMethodBuilder;
class AsyncVoidMethodBuilder : AsyncTaskMethodBuilder;

class DefaultInterpolatedStringHandler(int literalLength, int formattedCount)
{
    string text = "";
    public void AppendLiteral(string value) => text = $"{text}{value}";
    public void AppendFormatted<T>(T value) => text = $"{text}{value}";
    public string ToStringAndClear() => text;
    void Unmodelled(string name, Type[] types, object[] arguments, object result) => text = $"{text}{result}";
}

class AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder builder)
{
    public void AppendLiteral(string value) => builder.Append(value);
    public void AppendFormatted<T>(T value) => builder.Append(value);
    void Unmodelled(string name, Type[] types, object[] arguments, object result) => builder.Append(result);
}

static class PairExtensions
{
    public static void Deconstruct(this KeyValuePair<object, object> pair, out object key, out object value) => (key, value) = (pair.Key, pair.Value);
}

class SequenceCursor(object[] items)
{
    public object[] Items = items;
    int next;
    bool isHeld;

    public object Current
    {
        get
        {
            Analyzer.Escape(Analyzer.OrderDoubt(Items));
            return Items[next - 1];
        }
    }

    public bool MoveNext() => isHeld && next > 1 ? Analyzer.NotModelled("the next item in an unknown order") : next++ < Items.Length || isHeld;

    // A loop in an unknown order is given its items one by one. After a loop that is left early, the rest is not known.
    public void Hold(object item) => (Items, next, isHeld) = ([item], 1, true);
    public void Release(bool isDone) => (Items, next, isHeld) = ([], isDone ? 0 : 2, !isDone);
}

static class RuntimeHelpers
{
    public static void InitializeArray(object[] array, object data)
    {
        for (var at = 0; at < array.Length; at++) array[at] = data;
    }
}

static class CollectionsMarshal
{
    public static List<T> AsSpan<T>(List<T> list) => list;

    public static void SetCount<T>(List<T> list, int count)
    {
        while (list.Count < count) list.Add(null);
    }
}
