using System.Collections.Immutable;
using System.Reflection;
using System.Text;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Options;
using ModelContextProtocol.Server;
using static Words;

// Each tool's description is the result of one piece of C#.
var builder = Host.CreateEmptyApplicationBuilder(null);
builder.Services.Configure<Oven>(oven => oven.Heat = 180);
builder.Services.AddMcpServer().WithStdioServerTransport();
foreach (var method in typeof(Probes).GetMethods(BindingFlags.Public | BindingFlags.Static))
{
    builder.Services.AddSingleton(_ => Tool(method.Name, (string)method.Invoke(null, null)!));
}
builder.Services.AddSingleton(services => Tool("options", $"{services.GetRequiredService<IOptions<Oven>>().Value.Heat}"));
builder.Build().Run();

static McpServerTool Tool(string name, string text) => McpServerTool.Create(() => "", new() { Name = name, Description = text });

class Oven { public int Heat { get; set; } }
enum Flour { Rye, Spelt = 4, Wheat }
[Flags] enum Extras { None = 0, Seeds = 1, Nuts = 1 << 1 }
record Loaf(string Name, int Grams = 500) { public string Label => $"{Name}/{Grams}"; }

abstract class Step
{
    protected Step(int minutes) { Minutes = minutes; }
    public int Minutes { get; }
    public virtual string Describe() => $"{GetType().Name} {Minutes}";
}

sealed class Knead() : Step(10);
sealed class Prove(int hours) : Step(hours * 60) { public override string Describe() => base.Describe() + " min"; }

sealed class Shelf<T>
{
    readonly List<T> items = [];
    public T this[int at] => items[at];
    public Shelf<T> With(T item) { items.Add(item); return this; }
    public string Kind => typeof(T).Name;
}

static class Words
{
    public static readonly string Greeting;
    static Words() { Greeting = "warm"; }
    public static string Shout(this string text, int times = 1) => text.ToUpperInvariant() + times;
    public static string Pick(int number) => "int";
    public static string Pick(string text) => "string";
    public static string Pick(params object[] rest) => "rest" + rest.Length;
    public static bool TryHalve(int number, out int half) { half = number / 2; return number % 2 == 0; }
    public static IEnumerable<int> UpTo(int last) { for (var n = 1; n <= last; n++) yield return n; }
}

static class Probes
{
    public static string Loops()
    {
        var (total, n) = (0, 0);
        while (true) { if (++n > 6) break; if (n % 2 == 0) continue; total += n; }
        do { total *= 2; } while (total < 30);
        for (var row = 0; row < 3; row++) for (var column = 0; column <= row; column++) total--;
        return total.ToString();
    }

    public static string Switches()
    {
        var text = "";
        foreach (var word in new[] { "a", "b", "c", "z" })
        {
            switch (word) { case "a": case "b": text += "1"; break; default: text += "3"; break; case "c" when text.Length > 1: text += "2"; break; }
        }
        return text + (Flour.Wheat switch { Flour.Rye => "r", Flour.Spelt or Flour.Wheat => "w", _ => "?" });
    }

    public static string Patterns()
    {
        object[] things = [3, "crumb", new Loaf("cob"), new Knead()];
        return string.Join(",", things.Select(thing => thing switch
        {
            int and > 2 => "big",
            string { Length: 5 } text => text,
            Loaf { Grams: >= 500 } loaf => loaf.Name,
            Step step => step.Describe(),
            _ => "other",
        }));
    }

    public static string Inheritance() => new Prove(2).Describe() + new Shelf<Loaf>().With(new("bap"))[0].Label + new Shelf<Oven>().Kind;
    public static string Records() => (new Loaf("tin") with { Grams = 800 }).Label + (new Loaf("a") == new Loaf("a"));
    public static string Overloads() => $"{Pick(1)} {Pick("a")} {Pick(1, 2)} {Greeting.Shout()} {"a".Shout(times: 2)}";
    public static string Enums() => $"{Flour.Wheat} {(int)Flour.Wheat} {(Flour)4} {(Extras.Seeds | Extras.Nuts).HasFlag(Extras.Nuts)} {string.Join("|", Enum.GetNames<Flour>())}";
    public static string OutArguments() => TryHalve(9, out var half) ? "even" : $"odd {half}";
    public static string Iterators() => string.Join("+", UpTo(4).Where(n => n != 2).Select((n, at) => n * at));
    public static string Queries() => string.Concat(from n in UpTo(5) let square = n * n where square > 4 select square.ToString());
    public static string Texts() => " a-b-c ".Trim().Replace('-', '_').Split('_')[^1] + "bread"[1..3] + string.Format("{0}{{{1}}}", 1, "x") + $"{{{7 / 2}}}" + @"\""";
    public static string Joined() => string.Join("/", "a", "b", "c") + string.Concat("d", "e", "f", "g", "h");
    public static string Builders() => new StringBuilder("a").Append(1).Append(' ').Append(true).Append($" {Greeting}").ToString();
    public static string Immutables() { var first = ImmutableArray.Create("a"); return first.Add("b").Length + "" + first.Length; }

    public static string Nulls()
    {
        string? missing = null;
        int? count = null;
        count ??= 2;
        return (missing?.Trim().Length ?? -1) + (missing ?? "none") + count.Value + count.HasValue;
    }

    public static string Dictionaries()
    {
        var stock = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase) { ["Rye"] = 1, ["oat"] = 2 };
        stock["RYE"] += 5;
        stock.Remove("OAT");
        var text = stock.TryGetValue("oat", out var oat) ? "kept" : $"gone{oat}";
        foreach (var (name, count) in stock) text += name + count;
        return text + new HashSet<string> { "a", "a", "b" }.Count;
    }

    public static string Closures()
    {
        List<Func<int>> counters = [];
        foreach (var n in UpTo(3)) counters.Add(() => n * Factorial(n));
        return string.Join(" ", counters.Select(counter => counter()));
        static int Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1);
    }

    public static string Tasks() => Later().GetAwaiter().GetResult();
    static async Task<string> Later() => await Task.FromResult("baked").ConfigureAwait(false) + "!";
}
