// Package host declares what the evaluator provides to the models. The bodies are in src/host.
//
// A function that is given an unknown gives an unknown, unless its comment says otherwise.
package host

const native = "provided by the evaluator"

// The causes that a model may give for an unknown.
const (
	MachineState  = "machine_state"
	Configuration = "configuration"
	RunTimeInput  = "run_time_input"
	Unmodelled    = "unmodelled_feature"
	Failure       = "error"
)

// Unknowns.

func Unknown[T any](cause, reason string) T   { panic(native) }
func UnknownText(cause, reason string) string { panic(native) }
func IsUnknown(value any) bool                { panic(native) }

// IsUserText tells whether the value is a token or address that the user supplies.
func IsUserText(value any) bool { panic(native) }

// Like gives a new unknown with the cause of another.
func Like[T any](unknown any) T { panic(native) }

// Doubt says that a struct's JSON may have more fields, or other ones.
func Doubt(structure, unknown any) { panic(native) }

// Forget makes unknown whatever can be written through a pointer.
func Forget(pointer, unknown any) { panic(native) }

// Since tells whether the library in libraries/<name> is at least at a version.
func Since(name, version string) bool { panic(native) }

// Servers. A handle has the methods list(kind) and info(), which give trees.

func RegisterServer(handle any)          { panic(native) }
func Serve(handle any, transport string) { panic(native) }
func NoteTransport(transport string)     { panic(native) }
func NoteClient()                        { panic(native) }
func NoteProcess()                       { panic(native) }

// NoteCall records what the sinks say of a path and its arguments. It gives result, with their origins.
func NoteCall(path string, result any, arguments ...any) any { panic(native) }

// StandingFor gives the unknown, which an effect's target spells as this text.
func StandingFor(unknown, text string) string { panic(native) }

// MayHaveFiles tells whether files outside the package may be there.
func MayHaveFiles() bool { panic(native) }

// Offer gives what an HTTP request would run, if no other transport is started.
func Offer(request func()) { panic(native) }

// Hand-written servers. The engine's conversation says what these do.

func ExpectsConversation() bool                              { panic(native) }
func ReadRequest() string                                    { panic(native) }
func NoteMessage(text string)                                { panic(native) }
func Converse(post func(body string), transport string) bool { panic(native) }

// Defer keeps a handler for requests.
func Defer(handler any) { panic(native) }

// The process.

func Getenv(name string) (string, bool) { panic(native) }
func Arguments() []string               { panic(native) }

// Suggest names a command line that the program would accept.
func Suggest(words ...string) { panic(native) }

// OfferFlag names a flag that a user may give, which starts no server by itself.
func OfferFlag(words []string) { panic(native) }

// Sketch gives what is known of a text, with U+FFFD for the rest.
func Sketch(text string) string { panic(native) }

// IsUserFile tells whether the user is taken to have written a file that the package lacks.
func IsUserFile(path string) bool { panic(native) }

// IsShipped tells whether the package has a file at a relative path.
func IsShipped(path string) bool { panic(native) }

// Say notes a text that would explain a failing exit.
func Say(texts ...string) { panic(native) }
func Exit(code int)       { panic(native) }

// Park never returns.
func Park() { panic(native) }

// Listen serves HTTP, and never returns.
func Listen() { panic(native) }

// Wait waits for something that may never come.
func Wait()  { panic(native) }
func Sleep() { panic(native) }

// What comes before Release of a pointer comes before what follows Acquire of it.
func Release(pointer any) { panic(native) }
func Acquire(pointer any) { panic(native) }

// Silence says that nothing comes on a channel before the lists are given.
func Silence(channel any) { panic(native) }

// Texts.

func Sprintf(format string, operands []any) string { panic(native) }
func Index(text, part string) int                  { panic(native) }
func LastIndex(text, part string) int              { panic(native) }
func HasPrefix(text, part string) bool             { panic(native) }
func HasSuffix(text, part string) bool             { panic(native) }
func ToLower(text string) string                   { panic(native) }
func ToUpper(text string) string                   { panic(native) }
func TrimSpace(text string) string                 { panic(native) }
func TrimLeft(text, set string) string             { panic(native) }
func TrimRight(text, set string) string            { panic(native) }
func TrimPrefix(text, part string) string          { panic(native) }
func TrimSuffix(text, part string) string          { panic(native) }
func ReplaceAll(text, old, new string) string      { panic(native) }
func Fields(text string) []string                  { panic(native) }
func Split(text, separator string) []string        { panic(native) }
func Join(texts []string, separator string) string { panic(native) }
func Base64(bytes []byte) string                   { panic(native) }
func IsClass(character rune, class string) bool    { panic(native) }

// ParseInt and ParseFloat give nil for a text that is no number.
func ParseInt(text string) any   { panic(native) }
func ParseFloat(text string) any { panic(native) }

// Matches gives the bounds of each group of each match.
func Matches(pattern, text string) [][]int                 { panic(native) }
func ReplaceMatches(pattern, text, template string) string { panic(native) }

// Slices and their order.

// Sort orders by less, or by < if that is nil.
func Sort(slice any, less func(i, j int) bool)       { panic(native) }
func SortStable(slice any, less func(i, j int) bool) { panic(native) }
func Reverse(slice any)                              { panic(native) }

// Rewrite moves new into old's array if it fits, and zeroes the rest of old. A model's append never writes in place.
func Rewrite[S any](old, new S) S { panic(native) }

// Clip gives a slice without spare capacity.
func Clip[S any](slice S) S { panic(native) }

// Shuffle says that a slice, or what is given to a yield function, is in a map's order.
func Shuffle(sequence any) { panic(native) }

// Register is registry[name] = entry, where a name that is not known is reported as taken to be new.
func Register[V any](registry map[string]V, name string, entry V) { panic(native) }

// Ordered gives a map's values in the order they were added.
func Ordered[K comparable, V any](entries map[K]V) []V { panic(native) }

// Types, each given by its number. That of nil is -1.

func TypeOf(value any) int { panic(native) }
func Kind(t int) int       { panic(native) }

// Parts gives a map's key and value, a function's parameters and results, or an element.
func Parts(t int) []int { panic(native) }

// Size counts an array's items, a function's parameters, an interface's methods or a struct's fields.
func Size(t int) int { panic(native) }

func Field(t, at int) (name string, field int, tag string, embedded, exported bool) { panic(native) }

func Tag(tag, key string) (string, bool)        { panic(native) }
func TypeName(t int) (path, name string)        { panic(native) }
func TypeText(t int) string                     { panic(native) }
func Implements(t, other int) bool              { panic(native) }
func PointerTo(t int) int                       { panic(native) }
func New(t int) any                             { panic(native) }
func Convert(t int, value any) any              { panic(native) }
func FieldPointer(pointer any, name string) any { panic(native) }
func Load(pointer any) any                      { panic(native) }
func Store(pointer, value any)                  { panic(native) }
func DeepEqual(a, b any) bool                   { panic(native) }

// Stub gives a function of a type whose calls cannot be followed.
func Stub(t int) any { panic(native) }

// IsModel tells whether a reflect.Type is declared by a model, which lists only some of its fields.
func IsModel(t any) bool { panic(native) }

// As gives a value the type that it is known to have, without a test.
func As[T any](value any) T { panic(native) }

// JSON. A tree is made of map[string]any, []any and scalars. A model's type may have the methods
// Wire() any and FromWire(tree any) error, which save the way through text.

func Tree(value any) any                      { panic(native) }
func Marshal(value any, indent string) []byte { panic(native) }
func Parse(text []byte) (tree any, ok bool)   { panic(native) }
func Decode(tree, pointer any) (fits bool)    { panic(native) }

func ParseYAML(text []byte) any                { panic(native) }
func DecodeYAML(tree, pointer any) (fits bool) { panic(native) }
