// The runtime decides when a query runs. A loop visits an entry that may be absent on a branch of its own, so doubts carry through.
static class Enumerable
{
    public static T[] Empty<T>() => [];
    public static SequenceCursor GetEnumerator(this IEnumerable<object> source) => new([.. source]);

    public static object[] Select(this IEnumerable<object> source, Delegate selector)
    {
        var index = FirstIndex(source);
        foreach (var item in source) yield return selector(item, index++);
    }

    public static object[] Where(this IEnumerable<object> source, Delegate predicate)
    {
        var index = FirstIndex(source);
        foreach (var item in source) if (predicate(item, index++)) yield return item;
    }

    public static object[] SelectMany(this IEnumerable<object> source, Delegate selector, Delegate resultSelector = null)
    {
        foreach (var item in source)
            foreach (var inner in selector(item)) yield return resultSelector == null ? inner : resultSelector(item, inner);
    }

    public static object[] OfType<T>(this IEnumerable<object> source) => source.Where(item => item is T);
    public static T[] Cast<T>(this IEnumerable<object> source) => [.. source];
    public static object[] FindAll(this IEnumerable<object> source, Delegate match) => source.Where(match);
    public static object[] Skip(this IEnumerable<object> source, int count) => source.Where((item, index) => index >= count);
    public static object[] Take(this IEnumerable<object> source, int count) => source.Where((item, index) => index < count);
    public static object[] Concat(this IEnumerable<object> first, IEnumerable<object> second) => [.. first, .. second];
    public static object[] Append(this IEnumerable<object> source, object element) => [.. source, element];
    public static object[] Prepend(this IEnumerable<object> source, object element) => [element, .. source];
    public static object[] Distinct(this IEnumerable<object> source, StringComparer? comparer = null) => [.. source.ToHashSet(comparer)];
    public static object[] Union(this IEnumerable<object> first, IEnumerable<object> second) => first.Concat(second).Distinct();
    public static object[] Except(this IEnumerable<object> first, IEnumerable<object> second) => first.Distinct().Where(item => !Contains(second, item));
    public static object[] ToArray(this IEnumerable<object> source) => [.. source];
    public static List<object> ToList(this IEnumerable<object> source) => [.. source];
    public static ImmutableArray<object> ToImmutableArray(this IEnumerable<object> source) => [.. source];
    public static ImmutableList<object> ToImmutableList(this IEnumerable<object> source) => [.. source];
    public static HashSet<object> ToHashSet(this IEnumerable<object> source, StringComparer? comparer = null) => new(source, comparer);
    public static FrozenSet<object> ToFrozenSet(this IEnumerable<object> source, StringComparer? comparer = null) => new(source, comparer);
    public static object ToFrozenDictionary(this IDictionary<object, object> source, StringComparer? comparer = null) => new FrozenDictionary<object, object>(source, comparer);
    public static object ToDictionary(this IEnumerable<object> source, Delegate keySelector, StringComparer? comparer = null) =>
        source.ToDictionary(keySelector, item => item, comparer);

    public static object ToDictionary(this IEnumerable<object> source, Delegate keySelector, Delegate elementSelector, StringComparer? comparer = null)
    {
        var dictionary = new Dictionary<object, object>(comparer);
        foreach (var item in source) dictionary[keySelector(item)] = elementSelector(item);
        return dictionary;
    }

    public static object[] OrderBy(this IEnumerable<object> source, Delegate keySelector, object comparer = null) => Analyzer.Sort(source, keySelector, comparer);
    public static object[] OrderByDescending(this IEnumerable<object> source, Delegate keySelector, object comparer = null) => Analyzer.Sort(source, keySelector, comparer, true);
    public static object[] ThenBy(this IEnumerable<object> source, Delegate keySelector, object comparer = null) => Analyzer.Sort(source, keySelector, comparer, false, true);
    public static object[] ThenByDescending(this IEnumerable<object> source, Delegate keySelector, object comparer = null) => Analyzer.Sort(source, keySelector, comparer, true, true);
    public static object[] Order(this IEnumerable<object> source, object comparer = null) => Analyzer.Sort(source, null, comparer);
    public static object[] OrderDescending(this IEnumerable<object> source, object comparer = null) => Analyzer.Sort(source, null, comparer, true);

    public static object Sort(this List<object> list, object comparer = null)
    {
        var sorted = Analyzer.Sort(list, null, comparer, false, false, false);
        if (!Analyzer.IsUnknown(list) && list.GetType().Name.StartsWith("Immutable")) return sorted.ToImmutableList();
        return Analyzer.Refill(list, sorted);
    }

    public static object[] Reverse(this IEnumerable<object> source)
    {
        var copy = source.ToList();
        copy.Reverse();
        return copy;
    }

    static object FirstIndex(IEnumerable<object> source) => Analyzer.OrderDoubt(source) ?? 0;

    public static bool Any(this IEnumerable<object> source, Delegate predicate = null)
    {
        foreach (var item in source) if (predicate == null || predicate(item)) return true;
        return false;
    }

    public static bool All(this IEnumerable<object> source, Delegate predicate) => !source.Any(item => !predicate(item));
    public static bool Exists(this IEnumerable<object> source, Delegate match) => source.Any(match);
    public static bool Contains(this IEnumerable<object> source, object value, StringComparer? comparer = null) => source.ToHashSet(comparer).Contains(value);
    public static int Count(this IEnumerable<object> source, Delegate predicate = null) => source.Where(predicate ?? (item => true)).Length;
    public static int IndexOf(this IEnumerable<object> source, object value) => source.FindIndex(item => item == value);

    public static int FindIndex(this IEnumerable<object> source, Delegate match)
    {
        var index = FirstIndex(source);
        foreach (var item in source)
        {
            if (match(item)) return index;
            index++;
        }
        return -1;
    }

    static object Earliest(IEnumerable<object> source, Delegate predicate, Delegate otherwise)
    {
        if (Analyzer.OrderDoubt(source) is { } doubt && source.Count(predicate) > 1) return doubt;
        foreach (var item in source) if (predicate == null || predicate(item)) return item;
        return otherwise();
    }

    public static object FirstOrDefault(this IEnumerable<object> source, Delegate predicate = null) => Earliest(source, predicate, () => Analyzer.DefaultElement(source));
    public static object LastOrDefault(this IEnumerable<object> source, Delegate predicate = null) => Earliest(source.Reverse(), predicate, () => Analyzer.DefaultElement(source));
    public static object Find(this IEnumerable<object> source, Delegate match) => source.FirstOrDefault(match);
    public static object SingleOrDefault(this IEnumerable<object> source, Delegate predicate = null) => source.FirstOrDefault(predicate);
    public static object First(this IEnumerable<object> source, Delegate predicate = null) => Earliest(source, predicate, () => throw Nothing());
    public static object Single(this IEnumerable<object> source, Delegate predicate = null) => source.First(predicate);
    public static object Last(this IEnumerable<object> source, Delegate predicate = null) => source.Reverse().First(predicate);
    static Exception Nothing() => new InvalidOperationException("a sequence has no matching element");

    public static void ForEach(this IEnumerable<object> source, Delegate action)
    {
        foreach (var item in source) action(item);
    }

    public static int RemoveAll(this List<object> list, Delegate match)
    {
        var (kept, count) = (list.Where(item => !match(item)), list.Count);
        list.Clear();
        foreach (var item in kept) list.Add(item);
        return count - list.Count;
    }

    public static bool TryAdd(this IDictionary<object, object> dictionary, object key, object value)
    {
        if (dictionary.ContainsKey(key)) return false;
        dictionary[key] = value;
        return true;
    }

    public static object GetValueOrDefault(this IDictionary<object, object> dictionary, object key, object defaultValue) =>
        dictionary.TryGetValue(key, out var value) ? value : defaultValue;

    public static object GetValueOrDefault(this IDictionary<object, object> dictionary, object key)
    {
        dictionary.TryGetValue(key, out var value);
        return value;
    }
}
