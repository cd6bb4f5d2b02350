//! Random programs over a few variables, records, functions, a map and a list.

use fastrand::Rng;

pub const VARIABLES: usize = 3;
pub const RECORDS: usize = 2;
pub const FLAGS: usize = 3;
pub const KEYS: [&str; 2] = ["a", "b"];
const WORDS: [&str; 4] = ["a", "b", "c", "d"];
const DEEPEST: u32 = 3;

#[derive(Clone)]
pub enum Text {
    Literal(&'static str),
    Variable(usize),
    Field(usize),
    /// None is the unknown key.
    Entry(Option<&'static str>),
}

#[derive(Clone)]
pub enum Condition {
    Flag(usize),
    Equals(Text, &'static str),
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    Set(usize, Text),
    SetField(usize, Text),
    Alias(usize, usize),
    New(usize, Text),
    Put(Option<&'static str>, Text),
    Push(Text),
    If(Condition, Block, Block),
    /// As often as the unknown count says.
    Count(Block),
    /// Sets the first variable to each item of a copy of the list.
    Each(Block),
    Break,
    Return,
    Throw,
    Try(Block, Block),
    Finally(Block, Block),
    Define(usize, Block),
    Call(usize),
    /// A library without a model throws if the last flag is set.
    Probe,
    /// It calls a function as often as the unknown count says.
    CallBack(usize),
    /// It sets a record's field to `z` if the first flag is set.
    Change(usize),
}

impl Statement {
    /// The template's section for it.
    pub fn section(&self) -> &'static str {
        match self {
            Statement::Set(..) => "set",
            Statement::SetField(..) => "set field",
            Statement::Alias(..) => "alias",
            Statement::New(..) => "new",
            Statement::Put(..) => "put",
            Statement::Push(_) => "push",
            Statement::If(..) => "if",
            Statement::Count(_) => "count",
            Statement::Each(_) => "each",
            Statement::Break => "break",
            Statement::Return => "return",
            Statement::Throw => "throw",
            Statement::Try(..) => "try",
            Statement::Finally(..) => "finally",
            Statement::Define(..) => "define",
            Statement::Call(_) => "call",
            Statement::Probe => "probe",
            Statement::CallBack(_) => "call back",
            Statement::Change(_) => "change",
        }
    }

    pub fn blocks(&mut self) -> Vec<&mut Block> {
        match self {
            Statement::If(_, first, second)
            | Statement::Try(first, second)
            | Statement::Finally(first, second) => vec![first, second],
            Statement::Count(body) | Statement::Each(body) | Statement::Define(_, body) => {
                vec![body]
            }
            _ => Vec::new(),
        }
    }
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    is_in_loop: bool,
    /// A function calls only those with a lower number, so every program ends.
    function: Option<usize>,
    may_return: bool,
}

pub struct Generator<'a> {
    pub random: Rng,
    /// Whether the language has a section.
    pub has: &'a dyn Fn(&str) -> bool,
    /// Whether `break` and `return` can leave a `try`.
    pub jumps_out_of_try: bool,
}

impl Generator<'_> {
    pub fn program(&mut self) -> Block {
        (0..self.random.usize(3..9)).map(|_| self.statement(Context::default())).collect()
    }

    fn block(&mut self, outer: Context) -> Block {
        let context = Context { depth: outer.depth + 1, ..outer };
        (0..self.random.usize(1..4)).map(|_| self.statement(context)).collect()
    }

    fn statement(&mut self, context: Context) -> Statement {
        loop {
            let is_compound = context.depth < DEEPEST && self.random.u8(..5) < 2;
            let made = if is_compound { self.compound(context) } else { self.simple(context) };
            let Some(statement) = made.filter(|it| (self.has)(it.section())) else { continue };
            let is_jump =
                matches!(statement, Statement::Break | Statement::Return | Statement::Throw);
            return match is_jump {
                true => Statement::If(self.condition(), vec![statement], Vec::new()),
                false => statement,
            };
        }
    }

    fn compound(&mut self, context: Context) -> Option<Statement> {
        let in_loop = Context { is_in_loop: true, ..context };
        let enclosed = Context { is_in_loop: false, may_return: false, ..context };
        let in_try = if self.jumps_out_of_try { context } else { enclosed };
        Some(match self.random.u8(..10) {
            0..=2 => Statement::If(self.condition(), self.block(context), self.block(context)),
            3 => Statement::If(self.condition(), self.block(context), Vec::new()),
            4 => Statement::Count(self.block(in_loop)),
            5 if !context.is_in_loop => Statement::Each(self.block(in_loop)),
            6 => Statement::Try(self.block(in_try), self.block(in_try)),
            7 => Statement::Finally(self.block(in_try), self.block(enclosed)),
            _ if context.function.is_none() => {
                let number = self.random.usize(..2);
                let inside = Context { function: Some(number), may_return: true, ..enclosed };
                Statement::Define(number, self.block(inside))
            }
            _ => return None,
        })
    }

    fn simple(&mut self, context: Context) -> Option<Statement> {
        let record = self.random.usize(..RECORDS);
        let function =
            Some(self.random.usize(..2)).filter(|it| *it < context.function.unwrap_or(2));
        Some(match self.random.u8(..20) {
            0..=3 => Statement::Set(self.random.usize(..VARIABLES), self.text()),
            4..=6 => Statement::SetField(record, self.text()),
            7 | 8 => Statement::Alias(record, (record + 1) % RECORDS),
            9 => Statement::New(record, self.text()),
            10 => Statement::Put(self.key(), self.text()),
            11 => Statement::Push(self.text()),
            12 if context.is_in_loop => Statement::Break,
            13 if context.may_return => Statement::Return,
            14 => Statement::Throw,
            15 | 16 => Statement::Call(function?),
            17 => Statement::Probe,
            18 => Statement::CallBack(function?),
            19 => Statement::Change(record),
            _ => return None,
        })
    }

    fn text(&mut self) -> Text {
        match self.random.u8(..8) {
            0..=3 => Text::Literal(self.word()),
            4 | 5 => Text::Variable(self.random.usize(..VARIABLES)),
            6 => Text::Field(self.random.usize(..RECORDS)),
            _ => Text::Entry(self.key()),
        }
    }

    fn condition(&mut self) -> Condition {
        match self.random.u8(..3) {
            0 => Condition::Equals(self.text(), self.word()),
            _ => Condition::Flag(self.random.usize(..FLAGS)),
        }
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.random.usize(..WORDS.len())]
    }

    fn key(&mut self) -> Option<&'static str> {
        KEYS.get(self.random.usize(..=KEYS.len())).copied()
    }
}

/// What a program shows at its end, besides the list.
pub fn shown() -> impl Iterator<Item = Text> {
    let variables = (0..VARIABLES).map(Text::Variable);
    variables.chain((0..RECORDS).map(Text::Field)).chain(KEYS.map(|key| Text::Entry(Some(key))))
}
