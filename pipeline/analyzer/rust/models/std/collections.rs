//! The methods of lists, iterators, maps and sets that take a function.

impl Vec {
    fn map(self, change: _) -> _ {
        let mut out = vec![];
        for item in self {
            out.push(change(item));
        }
        out
    }
    fn filter(self, keeps: _) -> _ {
        let mut out = vec![];
        for item in self {
            if keeps(item) {
                out.push(item);
            }
        }
        out
    }
    fn filter_map(self, change: _) -> _ {
        self.map(change).flatten()
    }
    fn flat_map(self, change: _) -> _ {
        self.map(change).flatten()
    }
    fn for_each(self, visit: _) {
        for item in self {
            visit(item);
        }
    }
    fn try_for_each(self, visit: _) -> _ {
        for item in self {
            visit(item)?;
        }
        Ok(())
    }
    fn inspect(self, visit: _) -> _ {
        self.for_each(visit);
        self
    }
    fn fold(self, mut total: _, step: _) -> _ {
        for item in self {
            total = step(total, item);
        }
        total
    }
    fn reduce(self, step: _) -> _ {
        let first = self.next()?;
        Some(self.fold(first, step))
    }
    fn sum(self) -> _ {
        let mut total = 0;
        for item in self {
            total += item;
        }
        total
    }
    fn find(self, holds: _) -> _ {
        for item in host::use_up(self) {
            if holds(item) {
                return Some(item);
            }
        }
        None
    }
    fn find_map(self, change: _) -> _ {
        for item in host::use_up(self) {
            if let Some(found) = change(item) {
                return Some(found);
            }
        }
        None
    }
    fn position(self, holds: _) -> _ {
        host::use_up(self).enumerate().find(|(_, item)| holds(item)).map(|(at, _)| at)
    }
    fn any(self, holds: _) -> bool {
        for item in self {
            if holds(item) {
                host::use_up(self);
                return true;
            }
        }
        self.clear();
        false
    }
    fn all(self, holds: _) -> bool {
        !self.any(|item| !holds(item))
    }
    fn contains(&self, wanted: _) -> bool {
        for item in self {
            if item == wanted {
                return true;
            }
        }
        false
    }
    fn by_ref(self) -> _ {
        host::use_up(self)
    }
    fn take_while(self, holds: _) -> _ {
        let mut out = vec![];
        for item in self {
            if !holds(item) {
                break;
            }
            out.push(item);
        }
        out
    }
    fn map_while(self, change: _) -> _ {
        self.map(change).take_while(|item| item.is_some()).flatten()
    }
    fn partition(self, holds: _) -> _ {
        (self.filter(holds).collect(), self.filter(|item| !holds(item)).collect())
    }
    fn unzip(self) -> _ {
        (self.map(|pair| pair.0).collect(), self.map(|pair| pair.1).collect())
    }
    fn retain(&self, keeps: _) {
        host::overwrite(self, self.filter(keeps))
    }
    fn sorted(self) -> _ {
        self.sort();
        self
    }
    fn dedup(&self) {
        let mut out = vec![];
        for item in self {
            if out.last() != Some(item) {
                out.push(item);
            }
        }
        host::overwrite(self, out)
    }
}

pub struct Entry {
    map: _,
    key: _,
}

impl HashMap {
    fn entry(&self, key: _) -> Entry {
        Entry { map: self, key }
    }
    fn retain(&self, keeps: _) {
        for (key, value) in self.iter_mut() {
            if !keeps(key, value) {
                self.remove(key);
            }
        }
    }
}

/// Also stands for the vacant and the occupied entry.
impl Entry {
    fn is_occupied(&self) -> bool {
        self.map.contains_key(self.key)
    }
    fn is_vacant(&self) -> bool {
        !self.is_occupied()
    }
    fn key(&self) -> _ {
        self.key
    }
    fn get(&self) -> _ {
        self.map[self.key]
    }
    fn get_mut(&self) -> _ {
        &mut self.map[self.key]
    }
    fn into_mut(self) -> _ {
        self.get_mut()
    }
    fn insert(self, value: _) -> _ {
        match self.map.insert(self.key, value) {
            Some(old) => old,
            _ => self.get_mut(),
        }
    }
    fn and_modify(self, change: _) -> Self {
        if self.is_occupied() {
            change(self.get_mut());
        }
        self
    }
    fn or_insert(self, value: _) -> _ {
        self.or_insert_with(|| value)
    }
    fn or_default(self) -> _ {
        self.or_insert(host::untyped_default())
    }
    fn or_insert_with(self, make: _) -> _ {
        if !self.map.contains_key(self.key) {
            self.map.insert(self.key, make());
        }
        &mut self.map[self.key]
    }
}

impl HashSet {
    fn retain(&self, keeps: _) {
        for item in self.iter() {
            if !keeps(item) {
                self.remove(item);
            }
        }
    }
    fn union(&self, other: _) -> _ {
        self.iter().chain(other.difference(self))
    }
    fn difference(&self, other: _) -> _ {
        self.iter().filter(|item| !other.contains(item))
    }
    fn intersection(&self, other: _) -> _ {
        self.iter().filter(|item| other.contains(item))
    }
}
