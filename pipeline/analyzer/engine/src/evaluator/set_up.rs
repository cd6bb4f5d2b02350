//! Set-up that is done on first use and may add to other objects, such as a class's initializer.

use std::rc::Rc;

use super::heap::Undo;
use super::{Cause, Flow, Kind, Language, Machine, Map, Object, ObjectId};

impl<L: Language> Machine<L> {
    /// Runs set-up [on all paths](Self::on_all_paths), though it happens only if it is needed.
    /// What it adds to other collections is there only if `guard` allows.
    pub fn set_up_if(
        &mut self,
        guard: Option<Rc<Cause>>,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let Some(guard) = guard else { return self.on_all_paths(run) };
        let mut changed = Vec::new();
        let result = self.on_all_paths(|m| {
            let start = m.mark();
            let result = run(m);
            for change in m.changes_since(&start) {
                if let Undo::Object(id, old) = change
                    && id.0 < start.moment.objects
                    && matches!(old.kind, Kind::List(_) | Kind::Map(_))
                {
                    changed.push((id, m.heap[id].clone()));
                    m.heap.replace(id, Rc::unwrap_or_clone(old));
                }
            }
            result
        });
        for (id, new) in changed {
            self.add_on_all_paths(id, &new, &guard);
        }
        result
    }

    /// Why the current path may not be taken.
    pub fn open_guard(&self) -> Option<Rc<Cause>> {
        self.guards.last().or(self.waiting.last().map(|(_, path)| &path.guard)).cloned()
    }

    fn add_on_all_paths(&mut self, id: ObjectId, new: &Object<L>, guard: &Rc<Cause>) {
        let old = &self.heap[id];
        let kept = old.list().map_or(0, Vec::len) + old.map().map_or(0, Map::len);
        let mut entries = new.values().skip(new.properties.len());
        let is_extended = old
            .values()
            .skip(old.properties.len())
            .all(|old| entries.next().is_some_and(|new| new.is(old)));
        if !is_extended {
            self.doubt_everything(guard);
        }
        self.heap.edit_on_all_paths(id, |object| match (&mut object.kind, &new.kind) {
            (Kind::List(items), Kind::List(all)) => {
                items.extend(all.iter().skip(kept).map(|item| item.clone().maybe(guard)))
            }
            (Kind::Map(entries), Kind::Map(all)) => {
                for (key, (original, value)) in all.iter().skip(kept) {
                    entries.insert(key.clone(), (original.clone(), value.clone().maybe(guard)));
                }
            }
            _ => {}
        });
    }
}
