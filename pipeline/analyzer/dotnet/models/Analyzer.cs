// What the models ask of the analyzer itself. The bodies are in src/builtins/host.rs.
static class Analyzer
{
    public static extern object Unknown(string cause, string reason);
    public static extern string UnknownText(string cause, string reason);
    public static extern bool IsUnknown(object value);
    public static extern bool IsFromLibrary(object unknown);
    public static extern object DoubtWhole(object definition, object unknown);
    // Puts every list in doubt.
    public static extern void Escape(object unknown);

    public static extern void RegisterServer(object handle);
    public static extern void Serve(object handle, string transport);
    // Lists the server and ends the run.
    public static extern void Block();
    public static extern void Exit(int status);
    public static extern object Spawn(Delegate function);
    // Runs the body of an async method, and gives its task.
    public static extern object RunAsync(Delegate body);
    // In Unmodelled: the type that the source gives the call's first argument, or null.
    public static extern Type FirstArgumentType();
    public static extern object Await(object task);
    public static extern object Sleep();
    public static extern void CallAnyTime(Delegate function, string reason);
    public static extern object MayFail(object unknown);
    // For what would end start-up if it failed, and is tried early.
    public static extern object UnlessFailing(Delegate function, object otherwise);
    public static extern void NoteTransport(string transport);
    // The program prints a text.
    public static extern void NoteWords(object text);
    // Hand-written servers. The engine's conversation says what these do.
    public static extern bool ExpectsConversation();
    public static extern string ReadRequest();
    public static extern void NoteMessage(object message);
    public static extern bool Converse(Delegate post, string transport);
    public static extern void Defer(Delegate handler);
    public static extern void NoteClient();
    public static extern void NoteMissingProjects();
    public static extern void SuggestArguments(string[] words);
    // Objects made from here on are put down to this method.
    public static extern void Locate(MethodInfo method);

    public static extern string Variable(string name);
    public static extern string[] Arguments();
    // Whether the package's source or assemblies hold this text.
    public static extern bool Mentions(string text);
    // A JSON file beside the program, or null.
    public static extern JsonObject Settings(string name);
    public static extern bool SdkIsAtLeast(string version);
    public static extern bool SchemaLibraryIsAtLeast(string version);

    public static extern Assembly CallingAssembly();
    // That of the method which called the package's running method.
    public static extern Assembly CallersAssembly();
    public static extern Assembly EntryAssembly();
    public static extern Assembly NamedAssembly(string name);
    public static extern object Apply(Delegate function, object[] arguments);
    public static extern object Create(Type type, object[] arguments);
    public static extern object Copy(object value);
    public static extern object DefaultOf(Type type);
    public static extern object[] EnumValues(Type type);
    // The simple name of a library's type; empty for the package's own.
    public static extern string NameOf(Type type);
    public static extern bool IsOwn(Type type);
    public static extern bool IsData(Type type);
    public static extern bool IsConstructed(Type type);
    public static extern bool IsExposed(Type type);

    public static extern string Concatenate(object[] parts);
    public static extern string Format(string template, object[] values);
    public static extern string ConvertName(string policy, string name);
    public static extern bool IsIn(string character, string category);
    public static extern object ParseNumber(string text);
    public static extern object ParseInteger(string text);

    public static extern object Compare(object a, object b, object comparer);
    public static extern object Sort(object source, object keySelector, object comparer, bool isDescending = false, bool breaksTies = false, bool isStable = true);
    // Gives a list the entries of another.
    public static extern object Refill(object list, object source);
    // Null when a collection's order is known.
    public static extern object OrderDoubt(object source);
    public static extern object DefaultElement(object source);

    public static extern object ParseJson(object text);
    public static extern object ToJson(object value, string naming, bool omitsNull);
    public static extern string AsJsonText(object json);
    public static extern JsonObject InputSchema(MethodInfo method, Delegate isInjected, SchemaSettings settings);
    public static extern object ResultSchema(MethodInfo method, SchemaSettings settings);
    public static extern object TypeSchema(Type type, SchemaSettings settings);

    public static object NotModelled(string what) => Unknown("unmodelled_feature", what + " is not modelled");
}
