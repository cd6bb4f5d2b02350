//! What each instruction does.

use cafebabe::bytecode::{Opcode, PrimitiveArrayType};
use cafebabe::constant_pool::{LiteralConstant, Loadable, MemberRef};

use super::{Entry, Reader, class_named, variable, whole, width};
use crate::syntax::literals::single;
use crate::syntax::*;

fn literal(constant: &LiteralConstant) -> Option<Expr> {
    Some(match constant {
        LiteralConstant::Integer(number) => whole(*number),
        LiteralConstant::Long(number) => whole(*number),
        LiteralConstant::Float(number) => Expr::Constant(single(*number)),
        LiteralConstant::Double(number) => Expr::Constant(Value::Float(*number)),
        LiteralConstant::String(text) => Expr::constant(&**text),
        LiteralConstant::StringBytes(_) => return None,
    })
}

/// The type of the numbers that an instruction works on.
fn operand_type(opcode: &Opcode) -> &'static str {
    use Opcode::*;
    match opcode {
        Iadd | Isub | Imul | Idiv | Irem | Ineg | Ishl | Ishr | Iushr => "int",
        Ladd | Lsub | Lmul | Ldiv | Lrem | Lneg | Lshl | Lshr | Lushr => "long",
        Fadd | Fsub | Fmul | Fdiv | Frem | Fneg | F2d => "float",
        Dadd | Dsub | Dmul | Ddiv | Drem | Dneg => "double",
        _ => "?",
    }
}

impl Reader<'_, '_> {
    pub(super) fn instruction(&mut self, opcode: &Opcode) -> Option<()> {
        use Entry::{Narrow, Wide};
        use Opcode::*;
        let ty = operand_type(opcode);
        let real = |number: f64| Expr::Constant(Value::Float(number));
        let member = |object: Expr, field: &MemberRef| {
            Expr::Member(
                Box::new(object.typed(class_named(&field.class_name))),
                (*field.name_and_type.name).into(),
            )
        };
        let holder = |field: &MemberRef| Expr::Type(class_named(&field.class_name));
        match opcode {
            Nop => Some(()),
            Checkcast(cafebabe::constant_pool::ObjectArrayType::BinaryName(class)) => {
                self.pop().and_then(|value| {
                    self.push(Expr::Cast(Box::new(value), class_named(class)), Narrow)
                })
            }
            Checkcast(_) => Some(()),
            AconstNull => self.push(Expr::NULL, Narrow),
            IconstM1 | Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 => {
                let position = [IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5]
                    .iter()
                    .position(|known| {
                        std::mem::discriminant(known) == std::mem::discriminant(opcode)
                    })?;
                self.push(whole(position as i64 - 1), Narrow)
            }
            Lconst0 | Lconst1 => self.push(whole(matches!(opcode, Lconst1)), Wide),
            Dconst0 | Dconst1 => self.push(real(matches!(opcode, Dconst1).into()), Wide),
            Fconst0 | Fconst1 => self.push(real(matches!(opcode, Fconst1).into()), Narrow),
            Fconst2 => self.push(real(2.0), Narrow),
            Bipush(number) => self.push(whole(*number), Narrow),
            Sipush(number) => self.push(whole(*number), Narrow),
            Ldc(Loadable::LiteralConstant(constant))
            | LdcW(Loadable::LiteralConstant(constant)) => self.push(literal(constant)?, Narrow),
            Ldc2W(Loadable::LiteralConstant(constant)) => self.push(literal(constant)?, Wide),
            Ldc(Loadable::ClassInfo(name)) | LdcW(Loadable::ClassInfo(name)) => {
                self.push(Expr::ClassLiteral(class_named(name)), Narrow)
            }
            Aload(index) | Iload(index) | Fload(index) => {
                self.push(variable('l', (*index).into()), Narrow)
            }
            Lload(index) | Dload(index) => self.push(variable('l', (*index).into()), Wide),
            Astore(index) | Istore(index) | Fstore(index) | Lstore(index) | Dstore(index) => self
                .pop()
                .and_then(|value| self.emit(Expr::assign(variable('l', (*index).into()), value))),
            Iinc(index, step) => self.emit(Expr::assign(
                variable('l', (*index).into()),
                Expr::operator("+", [variable('l', (*index).into()), whole(*step)]),
            )),
            Aaload | Baload | Caload | Faload | Iaload | Saload => {
                self.operate("[]", 2, ty, Some(Narrow))
            }
            Laload | Daload => self.operate("[]", 2, ty, Some(Wide)),
            Aastore | Bastore | Castore | Dastore | Fastore | Iastore | Lastore | Sastore => {
                self.take(3).and_then(|operands| self.emit(Expr::operator("[]=", operands)))
            }
            Anewarray(_)
            | Newarray(
                PrimitiveArrayType::Int | PrimitiveArrayType::Long | PrimitiveArrayType::Byte,
            ) => {
                let size = self.pop()?;
                self.push(
                    Expr::operator(
                        "new array",
                        [
                            size,
                            Expr::constant(if matches!(opcode, Anewarray(_)) {
                                "Object"
                            } else {
                                "int"
                            }),
                        ],
                    ),
                    Narrow,
                )
            }
            Arraylength => self.pop().and_then(|array| {
                self.push(Expr::Member(Box::new(array), "length".into()), Narrow)
            }),
            Pop | Monitorenter | Monitorexit => self.pop().map(drop),
            Pop2 => self.take(if self.stack.last() == Some(&Wide) { 1 } else { 2 }).map(drop),
            Dup => self.duplicate(1, 0),
            DupX1 => self.duplicate(1, 1),
            DupX2 => self.duplicate(1, 2),
            Dup2 => self.duplicate(2, 0),
            Dup2X1 => self.duplicate(2, 1),
            Dup2X2 => self.duplicate(2, 2),
            Swap => self.duplicate(1, 1).and_then(|()| self.pop().map(drop)),
            Iadd | Ladd | Fadd | Dadd => self.operate("+", 2, ty, None),
            Isub | Lsub | Fsub | Dsub => self.operate("-", 2, ty, None),
            Imul | Lmul | Fmul | Dmul => self.operate("*", 2, ty, None),
            Idiv | Ldiv | Fdiv | Ddiv => self.operate("/", 2, ty, None),
            Irem | Lrem | Frem | Drem => self.operate("%", 2, ty, None),
            Ineg | Lneg | Fneg | Dneg => self.operate("-", 1, ty, None),
            Iand | Land => self.operate("&", 2, ty, None),
            Ior | Lor => self.operate("|", 2, ty, None),
            Ixor | Lxor => self.operate("^", 2, ty, None),
            Ishl | Lshl => self.operate("<<", 2, ty, None),
            Ishr | Lshr => self.operate(">>", 2, ty, None),
            Iushr | Lushr => self.operate(">>>", 2, ty, None),
            Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg => self.operate("compare", 2, ty, Some(Narrow)),
            I2l | F2l | D2l => self.convert(ty, "long"),
            L2i | F2i | D2i => self.convert(ty, "int"),
            I2d | L2d | F2d => self.convert(ty, "double"),
            I2f | L2f | D2f => self.convert(ty, "float"),
            I2c => self.convert(ty, "char"),
            I2b => self.convert(ty, "byte"),
            I2s => self.convert(ty, "short"),
            Ifeq(to) => self.jump_if("==", Some(whole(0)), *to),
            Ifne(to) => self.jump_if("!=", Some(whole(0)), *to),
            Iflt(to) => self.jump_if("<", Some(whole(0)), *to),
            Ifle(to) => self.jump_if("<=", Some(whole(0)), *to),
            Ifgt(to) => self.jump_if(">", Some(whole(0)), *to),
            Ifge(to) => self.jump_if(">=", Some(whole(0)), *to),
            Ifnull(to) => self.jump_if("==", Some(Expr::NULL), *to),
            Ifnonnull(to) => self.jump_if("!=", Some(Expr::NULL), *to),
            IfAcmpeq(to) | IfIcmpeq(to) => self.jump_if("==", None, *to),
            IfAcmpne(to) | IfIcmpne(to) => self.jump_if("!=", None, *to),
            IfIcmplt(to) => self.jump_if("<", None, *to),
            IfIcmple(to) => self.jump_if("<=", None, *to),
            IfIcmpgt(to) => self.jump_if(">", None, *to),
            IfIcmpge(to) => self.jump_if(">=", None, *to),
            Goto(to) => self.jump(*to).and_then(|jump| self.end(jump)),
            Tableswitch(table) => self.switch(
                (table.low.into()..).zip(table.jumps.iter().copied()).collect(),
                table.default,
            ),
            Lookupswitch(table) => self.switch(
                table.match_offsets.iter().map(|(value, to)| ((*value).into(), *to)).collect(),
                table.default,
            ),
            Return => self.end(Expr::Return(None, Box::new(Expr::NULL))),
            Areturn | Ireturn | Lreturn | Freturn | Dreturn => {
                self.pop().and_then(|value| self.end(Expr::Return(None, Box::new(value))))
            }
            Athrow => self.pop().and_then(|error| self.end(Expr::Throw(Box::new(error)))),
            Getstatic(field) => {
                self.push(member(holder(field), field), width(&field.name_and_type.descriptor))
            }
            Getfield(field) => self.pop().and_then(|object| {
                self.push(member(object, field), width(&field.name_and_type.descriptor))
            }),
            Putstatic(field) => self
                .pop()
                .and_then(|value| self.emit(Expr::assign(member(holder(field), field), value))),
            Putfield(field) => self
                .pop()
                .zip(self.pop())
                .and_then(|(value, object)| self.emit(Expr::assign(member(object, field), value))),
            New(_) => self.push(Expr::NULL, Entry::New),
            Instanceof(cafebabe::constant_pool::ObjectArrayType::BinaryName(name)) => self
                .pop()
                .and_then(|value| self.push(Expr::Is(Box::new(value), class_named(name)), Narrow)),
            Invokestatic(method)
            | Invokevirtual(method)
            | Invokespecial(method)
            | Invokeinterface(method, _) => self.invoke(method, opcode),
            Invokedynamic(site) => self.invoke_dynamic(site),
            _ => None,
        }
    }
}
