//! Turns a method's bytecode back into statements. Each local and each position on the stack
//! becomes a variable.

mod instructions;

use std::collections::{BTreeMap, BTreeSet};

use cafebabe::ClassFile;
use cafebabe::attributes::{AttributeData, CodeData, ExceptionTableEntry};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{BootstrapArgument, InvokeDynamic, LiteralConstant, MemberRef};
use mcp_passport_analyzer_engine::cause;

use super::class_file::{dotted, method_type};
use super::*;

const MOST_TARGETS: usize = 2_000;
const MOST_VARIABLES: u16 = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Narrow,
    /// A `long` or `double`, which stack instructions count twice.
    Wide,
    /// An object whose constructor has not run.
    New,
}

struct Reader<'a, 'c> {
    file: &'a ClassFile<'c>,
    place: Place,
    offset: usize,
    stack: Vec<Entry>,
    code: Vec<Expr>,
    falls_through: bool,
    /// The stack at each target of a forward jump.
    targets: BTreeMap<usize, Vec<Entry>>,
    /// Each loop's first and last instruction.
    loops: BTreeMap<usize, usize>,
}

fn variable(letter: char, index: usize) -> Expr {
    Expr::Name(format!("<{letter}{index}>").into())
}

fn whole(number: impl Into<i64>) -> Expr {
    Expr::Constant(Value::Int(number.into()))
}

fn width(ty: &str) -> Entry {
    if matches!(ty, "long" | "double" | "J" | "D") { Entry::Wide } else { Entry::Narrow }
}

fn class_named(binary_name: &str) -> TypeName {
    TypeName::plain(&if binary_name.starts_with('[') {
        ARRAY.to_owned()
    } else {
        dotted(binary_name)
    })
}

pub fn read(file: &ClassFile, code: &CodeData, method: &Method) -> Expr {
    let unreadable = || {
        Expr::Skipped(
            cause::UNMODELLED_FEATURE,
            "this bytecode is not modelled".to_owned(),
            method.place,
        )
    };
    let Some(bytecode) =
        code.bytecode.as_ref().filter(|_| code.max_locals.max(code.max_stack) < MOST_VARIABLES)
    else {
        return unreadable();
    };
    let mut reader = Reader {
        file,
        place: method.place,
        offset: 0,
        stack: Vec::new(),
        code: Vec::new(),
        falls_through: true,
        targets: BTreeMap::new(),
        loops: BTreeMap::new(),
    };
    let mut statements = Vec::new();
    for (offset, opcode) in &bytecode.opcodes {
        if let Some(stack) = reader.targets.get(offset).filter(|_| !reader.falls_through) {
            reader.stack = stack.clone();
            reader.falls_through = true;
        }
        reader.offset = *offset;
        if reader.falls_through && reader.instruction(opcode).is_none() {
            return unreadable();
        }
        let statement = reader.take_statement(&code.exception_table);
        statements.push((*offset, statement));
    }
    if reader.targets.len() + reader.loops.len() > MOST_TARGETS {
        return unreadable();
    }
    let mut locals = Vec::from_iter((!method.modifiers.has("static")).then_some(Expr::This(None)));
    for parameter in &method.parameters {
        locals.push(Expr::Name(parameter.name.clone()));
        locals.extend(
            parameter
                .ty
                .iter()
                .filter(|ty| !parameter.is_variadic && width(&ty.name) == Entry::Wide)
                .map(|_| Expr::NULL),
        );
    }
    locals.resize(code.max_locals.into(), Expr::NULL);
    let declare = |letter: char, (index, value): (usize, Expr)| {
        Expr::declare(&format!("<{letter}{index}>").into(), value)
    };
    let mut body: Vec<Expr> =
        locals.into_iter().enumerate().map(|local| declare('l', local)).collect();
    body.extend(
        (0..usize::from(code.max_stack) + 2).map(|index| declare('s', (index, Expr::NULL))),
    );
    body.push(structure(&statements, &reader.targets.into_keys().collect(), &reader.loops, false));
    Expr::Block(body)
}

/// A forward jump leaves a block that ends at its target, and a backward one continues a loop.
fn structure(
    mut rest: &[(usize, Expr)],
    targets: &BTreeSet<usize>,
    loops: &BTreeMap<usize, usize>,
    mut is_loop: bool,
) -> Expr {
    let mut code = Vec::new();
    while let Some((offset, statement)) = rest.first() {
        if targets.contains(offset) {
            code = vec![Expr::Labeled(format!("to {offset}").into(), Box::new(Expr::Run(code)))];
        }
        let mut length = 1;
        code.push(match loops.get(offset).filter(|_| !is_loop) {
            Some(last) => {
                length = rest.partition_point(|(at, _)| at <= last).max(1);
                let body = Expr::Run(vec![
                    structure(&rest[..length], targets, loops, true),
                    Expr::leave(&offset.to_string()),
                ]);
                Expr::repeat(
                    Some(offset.to_string().into()),
                    None,
                    Expr::constant(true),
                    body,
                    Expr::NULL,
                )
            }
            None => statement.clone(),
        });
        rest = &rest[length..];
        is_loop = false;
    }
    Expr::Run(code)
}

impl Reader<'_, '_> {
    /// The instruction that was just read. One that is guarded is a `try` of its own, whose clauses
    /// jump to the handlers.
    fn take_statement(&mut self, handlers: &[ExceptionTableEntry]) -> Expr {
        let may_throw = !self.code.is_empty();
        let statement = Expr::Run(std::mem::take(&mut self.code));
        let mut catches = Vec::new();
        for handler in handlers.iter().filter(|_| may_throw) {
            let target = usize::from(handler.handler_pc);
            let range = usize::from(handler.start_pc)..usize::from(handler.end_pc).min(target);
            if range.contains(&self.offset) {
                self.targets.insert(target, vec![Entry::Narrow]);
                let name = Str::from("<thrown>");
                let keep = Expr::assign(variable('s', 0), Expr::Name(name.clone()));
                let body = Expr::Run(vec![keep, Expr::leave(&format!("to {target}"))]);
                let types = handler.catch_type.iter().map(|class| class_named(class)).collect();
                catches.push(Catch { name, types, body });
            }
        }
        if catches.is_empty() { statement } else { Expr::Try(Box::new(statement), catches, None) }
    }
    fn push(&mut self, value: Expr, entry: Entry) -> Option<()> {
        self.code.push(Expr::assign(variable('s', self.stack.len()), value));
        self.stack.push(entry);
        Some(())
    }

    fn pop(&mut self) -> Option<Expr> {
        self.stack.pop().map(|_| variable('s', self.stack.len()))
    }

    fn take(&mut self, count: usize) -> Option<Vec<Expr>> {
        let start = self.stack.len().checked_sub(count)?;
        self.stack.truncate(start);
        Some((start..start + count).map(|index| variable('s', index)).collect())
    }

    fn emit(&mut self, statement: Expr) -> Option<()> {
        self.code.push(statement);
        Some(())
    }

    fn end(&mut self, statement: Expr) -> Option<()> {
        self.falls_through = false;
        self.emit(statement)
    }

    fn jump(&mut self, distance: i32) -> Option<Expr> {
        let target = self.offset.checked_add_signed(distance as isize)?;
        if target > self.offset {
            self.targets.insert(target, self.stack.clone());
            return Some(Expr::leave(&format!("to {target}")));
        }
        self.loops.insert(target, self.offset);
        Some(Expr::Continue(Some(target.to_string().into())))
    }

    fn jump_if(&mut self, operator: &str, right: Option<Expr>, distance: i32) -> Option<()> {
        let right = right.or_else(|| self.pop())?;
        let test = Expr::operator(operator, [self.pop()?, right]);
        let jump = self.jump(distance)?;
        self.emit(Expr::branch(test, jump, Expr::NULL))
    }

    fn switch(&mut self, cases: Vec<(i64, i32)>, default: i32) -> Option<()> {
        let subject = self.pop()?;
        for (value, distance) in cases {
            let jump = self.jump(distance)?;
            self.emit(Expr::branch(
                Expr::operator("==", [subject.clone(), whole(value)]),
                jump,
                Expr::NULL,
            ));
        }
        self.jump(default).and_then(|jump| self.end(jump))
    }

    /// Applies an operator to the top of the stack. The result is as wide as the first operand,
    /// unless `entry` says.
    fn operate(
        &mut self,
        operator: &str,
        count: usize,
        ty: &str,
        entry: Option<Entry>,
    ) -> Option<()> {
        let entry = entry.unwrap_or(*self.stack.get(self.stack.len().checked_sub(count)?)?);
        let operands: Vec<Expr> =
            self.take(count)?.into_iter().map(|value| value.typed(TypeName::plain(ty))).collect();
        self.push(Expr::operator(operator, operands), entry)
    }

    fn convert(&mut self, from: &str, ty: &str) -> Option<()> {
        let value = self.pop()?.typed(TypeName::plain(from));
        self.push(Expr::Cast(Box::new(value), TypeName::plain(ty)), width(ty))
    }

    /// Copies so many words from the top of the stack to below so many more.
    fn duplicate(&mut self, words: usize, below: usize) -> Option<()> {
        let entries = |words: usize| {
            (0..=words).find(|count| {
                self.stack
                    .iter()
                    .rev()
                    .take(*count)
                    .map(|entry| 1 + usize::from(*entry == Entry::Wide))
                    .sum::<usize>()
                    == words
            })
        };
        let copied = entries(words)?;
        let moved = entries(words + below)?;
        let top = self.stack.len();
        let shifted = (top - moved..top)
            .rev()
            .take(if below == 0 { copied } else { moved })
            .map(|index| (index + copied, index));
        let inserted =
            (0..copied).filter(|_| below > 0).map(|index| (top - moved + index, top + index));
        self.code.extend(
            shifted
                .chain(inserted)
                .map(|(to, from)| Expr::assign(variable('s', to), variable('s', from))),
        );
        let copy = self.stack[top - copied..].to_vec();
        self.stack.splice(top - moved..top - moved, copy);
        Some(())
    }

    /// The stack has no booleans or characters, so a call's descriptor brings them back.
    fn arguments(&mut self, descriptor: &str) -> Option<(Vec<Expr>, TypeName)> {
        let (types, result) = method_type(descriptor)?;
        let typed = self.take(types.len())?.into_iter().zip(types);
        Some((
            typed
                .map(|(value, ty)| {
                    if matches!(ty.name.as_str(), "boolean" | "char") {
                        Expr::Cast(Box::new(value), ty)
                    } else {
                        value.typed(ty)
                    }
                })
                .collect(),
            result,
        ))
    }

    fn invoke(&mut self, member: &MemberRef, opcode: &Opcode) -> Option<()> {
        let name = &*member.name_and_type.name;
        let class = class_named(&member.class_name);
        let (arguments, result) = self.arguments(&member.name_and_type.descriptor)?;
        let is_own = *member.class_name == *self.file.this_class;
        let is_new = self.stack.last() == Some(&Entry::New);
        let receiver = if matches!(opcode, Opcode::Invokestatic(_)) {
            Expr::Type(class.clone())
        } else {
            self.pop()?
        };
        let target = match opcode {
            _ if name == CONSTRUCTOR && is_new => Target::New(class),
            _ if name == CONSTRUCTOR => {
                if is_own {
                    Target::OwnConstructor
                } else {
                    Target::SuperConstructor
                }
            }
            Opcode::Invokespecial(_) if !is_own => Target::Super,
            _ => Target::Value(receiver.typed(class)),
        };
        let call =
            Expr::call(target, name, arguments.into_iter().map(Into::into).collect(), self.place);
        match result.name.as_str() {
            _ if name == CONSTRUCTOR && is_new => {
                self.pop().and_then(|_| self.push(call, Entry::Narrow))
            }
            "void" => self.emit(call),
            ty => self.push(call, width(ty)),
        }
    }

    fn invoke_dynamic(&mut self, site: &InvokeDynamic) -> Option<()> {
        let bootstraps = self.file.attributes.iter().find_map(|attribute| {
            if let AttributeData::BootstrapMethods(all) = &attribute.data {
                Some(all)
            } else {
                None
            }
        })?;
        let bootstrap = bootstraps.get(usize::from(site.attr_index))?;
        let (values, _) = self.arguments(&site.name_and_type.descriptor)?;
        let value = match (&*bootstrap.method.member_ref.name, &bootstrap.arguments[..]) {
            (
                "metafactory" | "altMetafactory",
                [_, BootstrapArgument::MethodHandle(handle), ..],
            ) => {
                let function = Expr::Reference(
                    Some(Box::new(Expr::Type(class_named(&handle.class_name)))),
                    (*handle.member_ref.name).into(),
                );
                if values.is_empty() {
                    function
                } else {
                    Expr::operator("partial", [vec![function], values].concat())
                }
            }
            (
                "makeConcatWithConstants",
                [BootstrapArgument::LiteralConstant(LiteralConstant::String(recipe))],
            ) => {
                let mut values = values.into_iter();
                let pieces = recipe.split('\u{1}').flat_map(|text| {
                    [Expr::constant(text), values.next().unwrap_or(Expr::constant(""))]
                });
                Expr::operator("+", pieces.collect::<Vec<_>>())
            }
            _ => return None,
        };
        self.push(value, Entry::Narrow)
    }
}
