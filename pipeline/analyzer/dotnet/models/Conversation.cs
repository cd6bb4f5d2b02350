// Where a server that speaks the protocol by hand gets a client's requests from.
class StandardInput
{
    public bool EndOfStream => Analyzer.ExpectsConversation() ? false : Typed();
    public string ReadLine() => Analyzer.ExpectsConversation() ? Analyzer.ReadRequest() : Typed();
    public string ReadLineAsync(object cancellationToken = null) => ReadLine();
    static object Typed() => Analyzer.Unknown("run_time_input", "comes from the standard input");
}

// One class is ASP.NET Core's context, its request and response, and the request's body.
class HttpExchange(string body) : HttpContext, HttpRequest, HttpResponse, Stream
{
    public static JsonSerializerOptions Options => Analyzer.Mentions("JsonOptions")
        ? Analyzer.NotModelled("the application's options for JSON")
        : JsonSerializerOptions.Web;

    public string Text => body;
    public string Method => "POST";
    public HttpExchange Request => this;
    public HttpExchange Response => this;
    public HttpExchange Body => this;
    public string ReadToEndAsync(object cancellationToken = null) => body;
    public void WriteAsync(object text, object cancellationToken = null) =>
        Analyzer.NoteMessage(text);

    public T ReadFromJsonAsync<T>(object options = null, object cancellationToken = null) =>
        JsonSerializer.Deserialize<T>(body, options as JsonSerializerOptions ?? Reading);

    public void WriteAsJsonAsync(object value, object options = null,
        object cancellationToken = null) =>
        JsonSerializer.Serialize(value, options as JsonSerializerOptions ?? Options);

    static JsonSerializerOptions Reading => JsonSerializerOptions.Web;

    // Gives whether a route's handler or a controller's action answers as a server.
    public static bool Ask(List<Delegate> routes, ServiceProvider services)
    {
        if (!Analyzer.ExpectsConversation()) return false;
        foreach (var route in routes)
            if (Ask(route.Method, services, (exchange, values) => Analyzer.Apply(route, values)))
                return true;
        if (!Analyzer.Mentions("HttpPost")) return false;
        foreach (var type in Analyzer.EntryAssembly().GetTypes())
            foreach (var action in Analyzer.IsUnknown(type) ? [] : type.GetMethods())
            {
                object Call(HttpExchange exchange, object[] values)
                {
                    var controller = services.Make(type);
                    controller.HttpContext = exchange;
                    return action.Invoke(controller, values);
                }
                if (action.IsDefined(typeof(HttpPostAttribute)) && Ask(action, services, Call))
                    return true;
            }
        return false;
    }

    static bool Ask(MethodInfo handler, ServiceProvider services, Delegate call)
    {
        void Post(string text)
        {
            var exchange = new HttpExchange(text);
            var values =
                handler.GetParameters().Select(it => exchange.Bind(it.ParameterType, services));
            var answer = Analyzer.Await(call(exchange, values));
            if (answer is string) Analyzer.NoteMessage(answer);
            else if (answer != null) exchange.WriteAsJsonAsync(answer);
        }
        return Analyzer.Converse(Post, "streamable-http");
    }

    object Bind(Type type, ServiceProvider services)
    {
        var name = Analyzer.NameOf(type);
        if (name is "HttpContext" or "HttpRequest" or "HttpResponse") return this;
        if (name is "String" or "CancellationToken")
            return Analyzer.Unknown("run_time_input", "depends on the HTTP request");
        var isBody = name.StartsWith("Json") || name is "Object" or "Dictionary"
            || (Analyzer.IsOwn(type) && !services.Collection.Latest.ContainsKey(type));
        return isBody
            ? JsonObjects.Read(Analyzer.ParseJson(body), type, Reading) : services.GetService(type);
    }
}

record HttpPostAttribute(string Template = null);

// A result stands for the value or text that it sends.
class Results
{
    public static object Ok(object value = null) => value;
    public static object Content(object content, object contentType = null,
        object encoding = null) => content;
    public static object Text(object content, object contentType = null, object encoding = null) =>
        content;

    public static object Json(object data, object options = null, object contentType = null,
        object statusCode = null) =>
        JsonSerializer.Serialize(data, options as JsonSerializerOptions ?? HttpExchange.Options);
}

class TypedResults : Results;

class ControllerBase : Results
{
    public HttpExchange HttpContext { get; set; }
    public HttpExchange Request => HttpContext;
    public HttpExchange Response => HttpContext;
}

class Controller : ControllerBase;
