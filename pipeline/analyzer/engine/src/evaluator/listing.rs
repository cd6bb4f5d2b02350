//! Asks the server that a run has built for its lists.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::json::Hole;
use super::{
    Arguments, Cause, Flow, Halt, Hint, Key, Language, Machine, Object, Place, Signal, Str, Value,
    cause, limits,
};

/// Each list's name on the wire, and the field that identifies its entries.
pub const LIST_KINDS: [(&str, &str); 4] = [
    ("tools", "name"),
    ("prompts", "name"),
    ("resources", "uri"),
    ("resourceTemplates", "uriTemplate"),
];

#[derive(Clone)]
pub struct Listed {
    pub identity: String,
    pub definition: Json,
    pub holes: Vec<Hole>,
    /// The unknown that decides whether it is listed.
    pub guard: Option<Rc<Cause>>,
    pub place: Place,
}

#[derive(Clone, Default)]
pub struct Listing {
    /// In the order of [`LIST_KINDS`].
    pub lists: [Vec<Listed>; 4],
    /// For each list, why it may hold more.
    pub doubts: [Vec<Rc<Cause>>; 4],
    /// `serverInfo` and `instructions`.
    pub info: Json,
    pub info_holes: Vec<Hole>,
    /// False when the server was built but never connected to a transport.
    pub is_served: bool,
    pub transport: Option<String>,
}

impl Listing {
    pub fn tools(&self) -> &[Listed] {
        &self.lists[0]
    }

    /// Another server may be served in this one's place, so only what both list is certain.
    fn allow_for(&mut self, rival: Listing, guard: &Rc<Cause>) {
        let is_same = |a: &Listed, b: &Listed| {
            a.definition == b.definition && a.holes.len() == b.holes.len() && b.guard.is_none()
        };
        for (list, rivals) in self.lists.iter_mut().zip(rival.lists) {
            for own in list.iter_mut().filter(|own| !rivals.iter().any(|it| is_same(own, it))) {
                own.guard = Some(guard.clone());
            }
            let is_new = |it: &Listed| !list.iter().any(|own| own.definition == it.definition);
            let new: Vec<Listed> = rivals.into_iter().filter(is_new).collect();
            list.extend(new.into_iter().map(|it| Listed { guard: Some(guard.clone()), ..it }));
        }
        for (doubts, rivals) in self.doubts.iter_mut().zip(rival.doubts) {
            doubts.extend(rivals);
        }
        if self.info["instructions"] != rival.info["instructions"] {
            let path = "/instructions".to_owned();
            self.info_holes.push(Hole { path, cause: guard.clone(), known_text: None });
        }
    }
}

impl<L: Language> Machine<L> {
    /// Lists the served server, or failing that the one with most tools, as things now stand.
    pub(super) fn capture_listing(&mut self) {
        const MOST_SERVERS: usize = 8;
        if self.scenario.skips_lists {
            return self.capture_transport();
        }
        self.refuel(limits::LISTING_STEPS / L::STEP_COST);
        self.wait_for_brief_tasks();
        if let Err(signal) = self.escape_again() {
            let cause = self.explain_failure("tools", signal);
            self.doubt_everything(&cause);
        }
        self.refuel(limits::LISTING_STEPS / L::STEP_COST);
        let is_serving = self.seen.is_serving();
        let mut candidates: Vec<_> = (self.seen.servers.iter())
            .filter(|server| server.is_served == is_serving)
            .map(|server| (server.handle.clone(), server.transport.clone()))
            .collect();
        candidates.sort_by_key(|(_, transport)| transport.as_deref() != Some("stdio"));
        let mut best: Option<Listing> = None;
        for (handle, transport) in candidates.into_iter().take(MOST_SERVERS) {
            let listing = Listing { is_served: is_serving, transport, ..self.list_server(&handle) };
            if let (Some(best), Some(guard)) = (&mut best, &self.seen.rivalry) {
                best.allow_for(listing, guard);
                continue;
            }
            let is_decisive =
                is_serving && !listing.tools().is_empty() && self.seen.rivalry.is_none();
            if best.as_ref().is_none_or(|best| listing.tools().len() > best.tools().len()) {
                best = Some(listing);
                self.listed = handle;
            }
            if is_decisive {
                break;
            }
        }
        if let Some(listing) = best.as_mut().filter(|_| !self.scenario.is_for_calls) {
            self.unwatched(|m| m.find_birthplaces(listing));
        }
        self.seen.listing = best;
    }

    fn capture_transport(&mut self) {
        let served = self.seen.servers.iter().filter(|server| server.is_served);
        let first = served.min_by_key(|server| server.transport.as_deref() != Some("stdio"));
        let transport = first.map(|server| server.transport.clone());
        self.seen.listing =
            transport.map(|transport| Listing { is_served: true, transport, ..Listing::default() });
    }

    fn list_server(&mut self, handle: &Value) -> Listing {
        let mut listing = Listing::default();
        for (at, (kind, identifier)) in LIST_KINDS.into_iter().enumerate() {
            let list = &mut listing.lists[at];
            let doubts = &mut listing.doubts[at];
            if let Err(signal) = self.read_list(handle, kind, identifier, list, doubts) {
                doubts.push(self.explain_failure(kind, signal));
            }
        }
        if let Ok((info, holes)) =
            self.ask(handle, "info", None).and_then(|info| self.export_json(&info))
        {
            listing.info = info.unwrap_or_default();
            listing.info_holes = holes;
        }
        listing
    }

    fn ask(&mut self, handle: &Value, method: &str, argument: Option<Value>) -> Flow {
        if handle.as_object().is_some_and(|id| self.conversation == Some(id)) {
            return self.answered(argument);
        }
        let answer = self.call_method(&method.into(), Arguments::new(handle.clone(), argument))?;
        L::await_value(self, answer)
    }

    fn read_list(
        &mut self,
        handle: &Value,
        kind: &str,
        identifier: &str,
        list: &mut Vec<Listed>,
        doubts: &mut Vec<Rc<Cause>>,
    ) -> Flow<()> {
        let answer = self.ask(handle, "list", Some(kind.into()))?;
        if answer.is_nullish() {
            return Ok(());
        }
        let entries = self.items(&answer)?;
        if entries.len() > limits::LISTED_ITEMS {
            return Err(Signal::Halt(Halt::Limit("the length of a server's list")));
        }
        for entry in entries.iter().flat_map(alternatives) {
            let (value, guard) = match entry {
                Value::Maybe(maybe) => (maybe.value.clone(), Some(maybe.guard.clone())),
                value => (value, None),
            };
            let (definition, holes) = self.export_json(&value)?;
            let definition = definition.unwrap_or_default();
            let is_identity_hole = |hole: &&Hole| hole.path.strip_prefix('/') == Some(identifier);
            match (definition[identifier].as_str(), holes.iter().find(is_identity_hole)) {
                (Some(identity), hole) => {
                    let guard = guard.or(hole.map(|hole| hole.cause.clone()));
                    let place = value.as_object().map_or(Place::NONE, |id| self.heap[id].place);
                    list.push(Listed {
                        identity: identity.to_owned(),
                        definition,
                        holes,
                        guard,
                        place,
                    });
                }
                (None, hole) => doubts.push(match hole.or(holes.first()) {
                    Some(hole) => hole.cause.clone(),
                    None => self.cause(cause::ERROR, format!("an entry has no `{identifier}`")),
                }),
            }
        }
        Ok(())
    }

    fn explain_failure(&mut self, kind: &str, signal: Signal) -> Rc<Cause> {
        match signal {
            Signal::Halt(Halt::Limit(what)) => {
                self.cause(cause::LIMIT, format!("listing the {kind} passes the limit on {what}"))
            }
            Signal::Throw(error) => {
                self.place = self.throw_place;
                let error = L::describe_error(self, &error);
                self.cause(cause::ERROR, format!("listing the {kind} fails: {error}"))
            }
            _ => self.cause(cause::ERROR, format!("listing the {kind} never finishes")),
        }
    }

    /// A listed definition is often a copy. The oldest object of that name shows where it was
    /// declared.
    fn find_birthplaces(&self, listing: &mut Listing) {
        let name = Str::from("name");
        let description = Str::from("description");
        let mut oldest: FxHashMap<&str, (bool, Place)> = FxHashMap::default();
        for (_, object) in self.heap.iter().filter(|(_, object)| object.place.is_some()) {
            if let Some(Value::Str(name)) = field(object, &name) {
                let is_described = field(object, &description).is_some();
                let entry = oldest.entry(name).or_insert((is_described, object.place));
                if is_described && !entry.0 {
                    *entry = (true, object.place);
                }
            }
        }
        for listed in listing.lists.iter_mut().flatten() {
            if let Some((_, place)) =
                listed.definition["name"].as_str().and_then(|name| oldest.get(name))
            {
                listed.place = *place;
            }
        }
    }

    /// Tool definitions that were built and left out hint at a switch that would list them.
    pub(super) fn unlisted_tools(&self) -> BTreeSet<String> {
        // An OpenAPI parameter looks like a tool, but says where it is `in`.
        let [name, description, location, tags] =
            ["name", "description", "in", "tags"].map(Str::from);
        let schemas = ["inputSchema", "input_schema", "parameters", "schema", "fn"].map(Str::from);
        let mut names = BTreeSet::new();
        for (_, object) in self.heap.iter() {
            if let Some(Value::Str(name)) = field(object, &name)
                && field(object, &description).or_else(|| field(object, &tags)).is_some()
                && schemas.iter().any(|key| field(object, key).is_some())
                && field(object, &location).is_none()
            {
                names.insert(name.to_string());
            }
        }
        for listed in self.seen.listing.iter().flat_map(|listing| listing.lists.iter().flatten()) {
            names.remove(listed.definition["name"].as_str().unwrap_or_default());
        }
        names
    }
}

/// An entry that is one of several definitions may be each of them.
fn alternatives(entry: &Value) -> Vec<Value> {
    match entry.inner() {
        Value::Unknown(unknown) if let Hint::OneOf(values) = &unknown.hint => {
            values.iter().map(|value| value.clone().maybe(&unknown.cause)).collect()
        }
        _ => vec![entry.clone()],
    }
}

fn field<'a, L: Language>(object: &'a Object<L>, key: &Str) -> Option<&'a Value> {
    match object.map() {
        Some(map) => map.get(&Key::Str(key.clone())).map(|(_, value)| value),
        None => object.properties.get(key).map(|property| &property.value),
    }
}
