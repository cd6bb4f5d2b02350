//! What the evaluator needs to know about a language.

use std::borrow::Cow;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{
    Cause, Exposure, Flow, Frame, Kind, Machine, ObjectId, Origin, Outline, Place, Str, Summaries,
    Value, cause,
};

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub this: Value,
    /// Spreading a list can leave [`Value::Maybe`] entries here.
    pub positional: SmallVec<[Value; 3]>,
    pub named: Vec<(Str, Value)>,
    /// Set when there may be further named arguments.
    pub open: Option<Rc<Cause>>,
}

impl Arguments {
    pub fn new(this: Value, positional: impl IntoIterator<Item = Value>) -> Self {
        Arguments {
            this,
            positional: positional.into_iter().collect(),
            named: Vec::new(),
            open: None,
        }
    }

    /// The argument at a position, or undefined.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Value {
        self.positional.get(position).cloned().unwrap_or_default().present()
    }

    /// Why one of the arguments is unknown, if one is.
    #[inline]
    pub fn doubt(&self) -> Option<&Rc<Cause>> {
        let named = self.named.iter().map(|(_, value)| value);
        std::iter::once(&self.this)
            .chain(&self.positional)
            .chain(named)
            .find_map(Value::doubt)
            .or(self.open.as_ref())
    }
}

/// An object as JSON sees it.
pub enum View {
    List(Vec<Value>),
    /// The fields, and why there may be more.
    Record(Vec<(Str, Value)>, Option<Rc<Cause>>),
    /// Stands for another value. Undefined leaves it out.
    Other(Value),
}

/// A language's semantics. The implementing type holds that language's state for one run.
///
/// No method is handed a [`Value::Maybe`], and none may return one except inside a container.
pub trait Language: Clone + 'static {
    /// Objects of kinds that only this language has.
    type Special: Clone;
    /// What is known of a function before its body is lowered.
    type Signature;
    /// Whether integers and floats are different types.
    const HAS_INTEGERS: bool;
    /// Divides the limits on steps. A step takes longer where names and overloads are resolved as
    /// it runs.
    const STEP_COST: u64 = 1;

    /// False where an object's `parent` is only a number that stands for its type.
    const PARENTS_ARE_OBJECTS: bool = true;

    /// A boolean, or an unknown when the truth is not known. Never handed a boolean or an unknown.
    fn truth(m: &mut Machine<Self>, value: &Value) -> Flow;

    fn member(m: &mut Machine<Self>, object: Value, key: &Str) -> Flow;

    fn call(m: &mut Machine<Self>, callee: Value, arguments: Arguments) -> Flow;

    /// Calls a method of `arguments.this`.
    fn call_method(m: &mut Machine<Self>, name: &Str, arguments: Arguments) -> Flow;

    /// The items that a loop would visit. Never handed an unknown.
    fn items(m: &mut Machine<Self>, iterable: &Value) -> Flow<Vec<Value>>;

    /// Waits for a promise or coroutine; any other value is returned as it is.
    fn await_value(m: &mut Machine<Self>, value: Value) -> Flow;

    fn view(m: &mut Machine<Self>, object: ObjectId) -> Flow<View>;

    fn new_list(m: &mut Machine<Self>, items: Vec<Value>) -> Value;

    fn new_record(m: &mut Machine<Self>, fields: Vec<(Str, Value)>) -> Value;

    /// Whether the object is bare data (a list, dictionary or object literal), so that the results
    /// of two branches can be merged entry by entry.
    fn is_data(m: &Machine<Self>, object: ObjectId) -> bool;

    /// Whether such data has no identity that a program could tell, so that a merged copy can
    /// always stand for it.
    fn is_value(_: &Machine<Self>, _: ObjectId) -> bool {
        false
    }

    /// Whether the object counts as true, whatever it may come to hold.
    fn is_always_true(m: &Machine<Self>, object: ObjectId) -> bool {
        !matches!(m.heap[object].kind, Kind::List(_) | Kind::Map(_))
    }

    /// Tells that a new object now stands for one of two others.
    fn note_merged(_: &mut Machine<Self>, _merged: ObjectId, _sources: [ObjectId; 2]) {}

    /// Tells that a list or map has been filled in an order that is not known.
    fn note_unordered(m: &mut Machine<Self>, collection: ObjectId, cause: &Rc<Cause>) {
        m.forget(collection, cause);
    }

    /// Adds the values that a special object leads to.
    fn references(_: &Self::Special, _: &mut Vec<Value>) {}

    /// The variables that a special object closes over.
    fn captured(_: &Self::Special) -> Option<&Rc<Frame>> {
        None
    }

    /// The table that says what libraries without a model may do.
    fn summaries() -> Option<&'static Summaries> {
        None
    }

    /// What code without a model can do with the object.
    fn exposure(m: &Machine<Self>, object: ObjectId) -> Exposure {
        match m.heap[object].kind {
            Kind::Closure(..) => Exposure::Callable,
            Kind::Native(_) => Exposure::Closed,
            Kind::Special(_) => Exposure::Immutable,
            _ => Exposure::Mutable,
        }
    }

    /// The package's own methods of the object that such code could call, each bound to it.
    fn methods(_: &mut Machine<Self>, _: ObjectId) -> Flow<Vec<Value>> {
        Ok(Vec::new())
    }

    /// Makes unknown whatever such code could change in a mutable object.
    fn forget(m: &mut Machine<Self>, object: ObjectId, cause: &Rc<Cause>) {
        m.forget(object, cause);
    }

    /// Calls a function as such code might, with `argument` for each parameter, and runs any
    /// coroutine or generator that it gives.
    fn call_back(m: &mut Machine<Self>, function: &Value, argument: &Value) -> Flow {
        let result =
            Self::call(m, function.clone(), Arguments::new(Value::Undefined, [argument.clone()]))?;
        Self::await_value(m, result)
    }

    /// Whether tasks may share the object, because its model keeps them in order: a promise, a
    /// channel or a lock.
    fn is_synchronized(_: &Machine<Self>, _: ObjectId) -> bool {
        false
    }

    /// Calls a tool of the server whose handle is `this`. The arguments are the tool's name and a
    /// record of its own arguments.
    fn call_tool(m: &mut Machine<Self>, _request: Arguments) -> Flow {
        Ok(m.skip(
            cause::UNMODELLED_FEATURE,
            "calls of this server's tools are not modelled".into(),
        ))
    }

    /// Lets the server with this handle hear what any client may tell it, such as its roots.
    fn hear_client(_: &mut Machine<Self>, _handle: Value) -> Flow {
        Ok(Value::Undefined)
    }

    /// Where a function of the package starts.
    fn place_of(_: &Self::Signature) -> Place {
        Place::NONE
    }

    /// Walks a file of the package.
    fn outline(_: &Machine<Self>, _file: u32, text: &str, outline: &mut Outline) {
        super::effects::outline_by_braces(text, outline);
    }

    /// Whether a path into a library is written as that of a class, or of the library itself.
    fn is_constructor(path: &str) -> bool {
        let name = path.rsplit('.').next().unwrap_or_default();
        !name.contains('(') && (name.starts_with(char::is_uppercase) || name == path)
    }

    /// The text that a URL, a path or bytes stand for.
    fn text_of(_: &mut Machine<Self>, _: ObjectId) -> Option<Value> {
        None
    }

    /// The origin that an object is, whatever it holds.
    fn origin_of(_: &Machine<Self>, _: ObjectId) -> Option<Origin> {
        None
    }

    /// A path with `~` for the home folder and [`INSTALL_ROOT`](super::INSTALL_ROOT) for the
    /// package's.
    fn shown(text: &str) -> Cow<'_, str> {
        text.into()
    }

    /// A thrown value in words.
    fn describe_error(m: &mut Machine<Self>, error: &Value) -> String;
}
