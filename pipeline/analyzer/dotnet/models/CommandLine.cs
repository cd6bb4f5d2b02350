// System.CommandLine: the 2.0 release and its beta 4. Options and subcommands are parsed; a list of values is unknown.
class Option
{
    public List<string> Aliases = [];
    public Delegate DefaultValueFactory;
    public bool Required, IsRequired;
    public object CustomParser;
    public Type ValueType;
    public virtual bool IsPositional => false;
    public void AddAlias(string alias) => Aliases.Add(alias);
    public void SetDefaultValue(object value) => DefaultValueFactory = () => value;
    object Unmodelled(string name, Type[] types, object[] arguments, object result) => this;
}

class Option<T> : Option
{
    // After the name come aliases in the release, and a default and a description in the beta.
    public Option(object name = null, object second = null, object third = null, object fourth = null,
        object aliases = null, string description = null, Delegate getDefaultValue = null, Delegate parseArgument = null, bool isDefault = false)
    {
        (ValueType, DefaultValueFactory, CustomParser) = (typeof(T), getDefaultValue, parseArgument);
        foreach (var part in new object[] { name, second, third, fourth, aliases })
        {
            if (part == null || Analyzer.IsUnknown(part)) continue;
            if (part is Delegate && part.Method.GetParameters().Length == 0) DefaultValueFactory = part;
            else if (part is Delegate) CustomParser = part;
            else if (part is not bool) Aliases.AddRange((part is string ? [part] : part).Where(alias => alias.StartsWith("-")));
        }
    }
}

class Argument<T>(string name = null, object second = null, object description = null, Delegate getDefaultValue = null)
    : Option<T>(name, second, getDefaultValue: getDefaultValue)
{
    public override bool IsPositional => true;
}

class Command(string name = "", string description = null) : List<object>
{
    public string Name => name;
    public List<object> Options => this;
    public List<object> Arguments => this;
    public List<object> Subcommands => this;
    public Delegate Action;
    public void AddOption(Option option) => this.Add(option);
    public void AddGlobalOption(Option option) => this.Add(option);
    public void AddArgument(Option argument) => this.Add(argument);
    public void AddCommand(Command command) => this.Add(command);
    public void SetAction(Delegate action) => Action = result => action(result, Analyzer.NotModelled("a cancellation token"));
    public ParseResult Parse(string[] args, object configuration = null) => new(this, args);
    public object Invoke(string[] args, object console = null) => Parse(args).Invoke();
    public object InvokeAsync(string[] args, object console = null) => Parse(args).Invoke();

    public void SetHandler(Delegate handle, params object[] symbols) =>
        Action = result => Analyzer.Apply(handle, symbols.Length == 0 ? [result] : symbols.Select(symbol => result.GetValue(symbol)));
}

class RootCommand(string description = "") : Command;

class ParseResult
{
    readonly Dictionary<Option, string> given = new();
    readonly List<Option> options = [];
    Command command;
    public List<string> Errors = [];
    public ParseResult ParseResult => this;

    public ParseResult(Command root, string[] args)
    {
        Enter(root, []);
        for (var at = 0; at < args.Length; at++)
        {
            var word = args[at];
            if (command.OfType<Command>().FirstOrDefault(other => other.Name == word) is { } inner) Enter(inner, args[..(at + 1)]);
            else if (options.FirstOrDefault(other => other.Aliases.Contains(word)) is { } option)
                given[option] = option.ValueType == typeof(bool) || at + 1 == args.Length ? "true" : args[++at];
            else if (options.FirstOrDefault(other => other.IsPositional && !given.ContainsKey(other)) is { } argument) given[argument] = word;
            else Errors.Add("an argument is not recognised");
        }
        foreach (var option in options)
            if ((option.Required || option.IsRequired) && option.DefaultValueFactory == null && !given.ContainsKey(option)) Errors.Add($"{option.Aliases.FirstOrDefault()} is required");
    }

    void Enter(Command next, string[] before)
    {
        command = next;
        foreach (var symbol in next)
        {
            if (Analyzer.IsUnknown(symbol)) continue;
            if (symbol is Command) Analyzer.SuggestArguments([.. before, symbol.Name]);
            else options.Add(symbol);
            if (symbol is Option && symbol.Aliases.FirstOrDefault(alias => alias.StartsWith("--")) is { } flag)
                Analyzer.SuggestArguments(symbol.ValueType == typeof(bool) ? [flag] : [flag, "<value>"]);
        }
    }

    public object GetValue(object symbol)
    {
        if (Analyzer.IsUnknown(symbol) || symbol is not Option || symbol.CustomParser != null) return Analyzer.NotModelled("this command-line value");
        var type = symbol.ValueType;
        if (!given.TryGetValue(symbol, out var text))
            return symbol.DefaultValueFactory != null ? symbol.DefaultValueFactory(this) : Analyzer.NameOf(type) is "Array" or "List" ? [] : Analyzer.DefaultOf(type);
        return type == typeof(bool) ? true : type == typeof(string) ? text : Analyzer.Unknown("configuration", "depends on a command-line argument");
    }

    public object GetValueForOption(object option) => GetValue(option);
    public object GetValueForArgument(object argument) => GetValue(argument);
    public object GetRequiredValue(object symbol) => GetValue(symbol);
    public object InvokeAsync(object configuration = null, object cancellationToken = null) => Invoke();

    public object Invoke(object configuration = null)
    {
        if (Errors.Count > 0) throw new ArgumentException(Errors[0]);
        return command.Action == null ? 1 : command.Action(this) ?? 0;
    }
}
