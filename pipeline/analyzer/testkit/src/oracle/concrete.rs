//! Runs a program for each value of its unknown inputs.

use std::collections::BTreeMap;

use super::program::{self, Block, Condition, FLAGS, KEYS, RECORDS, Statement, Text, VARIABLES};

const MOST_TURNS: usize = 4;
/// Loops that lengthen the list that they walk would take too long.
const MOST_STEPS: usize = 5_000;

enum Exit {
    Break,
    Return,
    Throw,
    TooLong,
}

#[derive(Default)]
struct State<'a> {
    flags: [bool; FLAGS],
    count: usize,
    key: &'static str,
    variables: [&'static str; VARIABLES],
    /// Positions in `fields`.
    records: [usize; RECORDS],
    fields: Vec<&'static str>,
    map: BTreeMap<&'static str, &'static str>,
    list: Vec<&'static str>,
    functions: [Option<&'a Block>; 2],
    steps: usize,
}

/// What each run that reaches the end shows. None if some run takes too long.
pub fn outcomes(program: &Block) -> Option<Vec<Vec<String>>> {
    let mut outcomes = Vec::new();
    for bits in 0..1_usize << FLAGS {
        for (count, key) in (0..=MOST_TURNS).flat_map(|count| KEYS.map(|key| (count, key))) {
            let mut state = State {
                flags: std::array::from_fn(|flag| bits >> flag & 1 == 1),
                count,
                key,
                variables: ["a"; VARIABLES],
                records: std::array::from_fn(|record| record),
                fields: vec!["a"; RECORDS],
                map: KEYS.map(|key| (key, "a")).into(),
                ..State::default()
            };
            match state.run(program) {
                Ok(()) => outcomes.push(state.shown()),
                Err(Exit::TooLong) => return None,
                Err(_) => {}
            }
        }
    }
    Some(outcomes)
}

impl<'a> State<'a> {
    fn shown(&self) -> Vec<String> {
        let texts = program::shown().map(|text| self.text(&text).to_owned());
        texts.chain([format!("[{}]", self.list.join(","))]).collect()
    }

    fn text(&self, text: &Text) -> &'static str {
        match text {
            Text::Literal(word) => word,
            Text::Variable(variable) => self.variables[*variable],
            Text::Field(record) => self.fields[self.records[*record]],
            Text::Entry(key) => self.map[key.unwrap_or(self.key)],
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Flag(flag) => self.flags[*flag],
            Condition::Equals(text, word) => self.text(text) == *word,
        }
    }

    fn run(&mut self, block: &'a Block) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.step(statement))
    }

    fn call(&mut self, function: Option<&'a Block>) -> Result<(), Exit> {
        match function.map(|body| self.run(body)) {
            None | Some(Err(Exit::Return)) => Ok(()),
            Some(ending) => ending,
        }
    }

    fn turns(&mut self, items: Vec<Option<&'static str>>, body: &'a Block) -> Result<(), Exit> {
        for item in items {
            self.variables[0] = item.unwrap_or(self.variables[0]);
            match self.run(body) {
                Err(Exit::Break) => break,
                ending => ending?,
            }
        }
        Ok(())
    }

    fn step(&mut self, statement: &'a Statement) -> Result<(), Exit> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Exit::TooLong);
        }
        match statement {
            Statement::Set(variable, text) => self.variables[*variable] = self.text(text),
            Statement::SetField(record, text) => {
                self.fields[self.records[*record]] = self.text(text)
            }
            Statement::Alias(record, other) => self.records[*record] = self.records[*other],
            Statement::New(record, text) => {
                self.fields.push(self.text(text));
                self.records[*record] = self.fields.len() - 1;
            }
            Statement::Put(key, text) => {
                self.map.insert(key.unwrap_or(self.key), self.text(text));
            }
            Statement::Push(text) => self.list.push(self.text(text)),
            Statement::If(condition, then, otherwise) => {
                self.run(if self.holds(condition) { then } else { otherwise })?;
            }
            Statement::Count(body) => self.turns(vec![None; self.count], body)?,
            Statement::Each(body) => {
                self.turns(self.list.iter().copied().map(Some).collect(), body)?
            }
            Statement::Break => return Err(Exit::Break),
            Statement::Return => return Err(Exit::Return),
            Statement::Throw => return Err(Exit::Throw),
            Statement::Try(body, handler) => match self.run(body) {
                Err(Exit::Throw) => self.run(handler)?,
                ending => ending?,
            },
            Statement::Finally(body, cleanup) => {
                let ending = self.run(body);
                self.run(cleanup)?;
                ending?;
            }
            Statement::Define(function, body) => self.functions[*function] = Some(body),
            Statement::Call(function) => self.call(self.functions[*function])?,
            Statement::Probe if self.flags[FLAGS - 1] => return Err(Exit::Throw),
            Statement::CallBack(function) => {
                let function = self.functions[*function];
                (0..self.count).try_for_each(|_| self.call(function))?;
            }
            Statement::Change(record) if self.flags[0] => self.fields[self.records[*record]] = "z",
            Statement::Probe | Statement::Change(_) => {}
        }
        Ok(())
    }
}
