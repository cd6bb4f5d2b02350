//! The analyzer's handle on a hand-written server.

impl AnsweredServer {
    fn list(&self, kind: &str) -> _ {
        let answer = &self.lists[kind];
        let is_offered = kind == "tools"
            || self.greeting["capabilities"]
                .get(if kind == "prompts" { kind } else { "resources" })
                .is_some();
        if !is_offered || answer.is_null() {
            return None;
        }
        let Some(items) = answer.get(kind) else { return None };
        let mut items = items.clone();
        if answer.get("nextCursor").is_some_and(|cursor| !cursor.is_null()) {
            items.push(host::unknown("unmodelled_feature", "the list has further pages"));
        }
        items
    }

    fn info(&self) -> Value {
        self.greeting
    }
}
