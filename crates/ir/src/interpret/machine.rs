//! Running a compiled [`Program`].

use super::careless;
use super::compile::compile;
use super::program::{Program, Step, Word};
use super::scalar::evaluate;
use crate::function::Function;
use crate::global::Symbol;
use crate::module::Module;
use crate::types::Ty;
use spirvify_target::Flavor;

/// A run with more jumps than this is taken to be endless.
const MOST_JUMPS: usize = 10_000_000;

/// The result of one call of `function`: see [`Interpreter::run`].
pub fn interpret(
    module: &Module,
    function: &Function,
    arguments: &[u64],
) -> Result<Vec<u64>, String> {
    Interpreter::new(module, function)?.run(arguments)
}

/// A function that is ready to run many times. Global variables keep their contents between runs.
pub struct Interpreter {
    program: Program,
    flavor: &'static Flavor,
    is_careless: bool,
    registers: Vec<Word>,
    /// For each word of the parameters, the bits that it has.
    parameter_masks: Vec<u64>,
}

impl Interpreter {
    /// Verifies the function and the module's routines. Fails also for what needs more than one invocation,
    /// for foreign ops and types, and for parameters that are not numbers.
    pub fn new(module: &Module, function: &Function) -> Result<Self, String> {
        let mut parameter_masks = Vec::new();
        for ty in function.parameter_types() {
            let Ty::Number(scalar, lanes) = ty else {
                return Err(
                    "the interpreter passes only numbers; keep an array in a global variable"
                        .to_owned(),
                );
            };
            parameter_masks.extend(std::iter::repeat_n(scalar.mask(), lanes.into()));
        }
        let program = compile(module, function)?;
        Ok(Self {
            registers: program.registers.clone(),
            program,
            flavor: module.target.flavor(),
            is_careless: false,
            parameter_masks,
        })
    }

    /// From now on, acts as the worst driver that Vulkan allows: flushes subnormals, rounds conversions
    /// toward zero, loses huge divisors, and fails on converting a float that is out of range.
    pub fn make_careless(&mut self) {
        self.is_careless = true;
    }

    /// Gives a global variable the bits of each of its scalars, and so a run-time array its length.
    pub fn set_global(&mut self, global: Symbol, words: &[u64]) {
        let variables = &mut self.program.variables;
        let variable = *self.program.globals.entry(global).or_insert_with(|| {
            variables.push(Vec::new());
            variables.len() - 1
        });
        variables[variable] = words.iter().copied().map(Some).collect();
    }

    /// The bits of each scalar of a global variable that was set or is used; `None` for poison.
    pub fn global(&self, global: Symbol) -> &[Option<u64>] {
        self.program
            .globals
            .get(&global)
            .map_or(&[], |&variable| &self.program.variables[variable])
    }

    /// Takes the bits of each lane of each parameter, and gives those of each scalar in the result.
    pub fn run(&mut self, arguments: &[u64]) -> Result<Vec<u64>, String> {
        let main = self.program.main.clone();
        if arguments.len() != main.parameters.len() {
            return Err(format!(
                "the function takes {} words, not {}",
                main.parameters.len(),
                arguments.len()
            ));
        }
        self.registers.copy_from_slice(&self.program.registers);
        for ((register, bits), mask) in main.parameters.zip(arguments).zip(&self.parameter_masks) {
            self.registers[register] = Some(bits & mask);
        }
        self.execute(main.label)?;
        let result: Option<Vec<u64>> = self.registers[main.result].iter().copied().collect();
        result.ok_or_else(|| "the result is poison".to_owned())
    }

    fn execute(&mut self, label: usize) -> Result<(), &'static str> {
        let Program {
            steps,
            labels,
            variables,
            ..
        } = &mut self.program;
        let (steps, registers) = (&steps[..], &mut self.registers[..]);
        let (mut next, mut callers, mut jumps) = (labels[label], Vec::new(), 0);
        loop {
            next += 1;
            match steps[next - 1] {
                Step::Scalar {
                    op,
                    from,
                    to,
                    result,
                    operands: [a, b, c],
                } => {
                    let operands = [registers[a], registers[b], registers[c]];
                    registers[result] = if self.is_careless {
                        careless::evaluate(op, from, to, operands, self.flavor)?
                    } else {
                        evaluate(op, from, to, operands, self.flavor)
                    };
                }
                Step::Copy { to, from } => registers[to] = registers[from],
                Step::CheckIndex {
                    result,
                    index,
                    length,
                } => {
                    if registers[index].is_none_or(|index| index >= length) {
                        registers[result] = None;
                    }
                }
                Step::Offset {
                    pointer,
                    index,
                    scalar,
                    stride,
                } => {
                    let words = registers[index]
                        .and_then(|index| scalar.sign_extend(index).checked_mul(stride as i64));
                    registers[pointer] = offset(registers[pointer], words);
                }
                Step::Load {
                    result,
                    pointer,
                    words,
                } => {
                    let contents = pointee(variables, registers[pointer], words)?;
                    registers[result..result + words].copy_from_slice(contents);
                }
                Step::Store {
                    pointer,
                    value,
                    words,
                } => {
                    pointee(variables, registers[pointer], words)?
                        .copy_from_slice(&registers[value..value + words]);
                }
                Step::Clear { variable } => variables[variable].fill(None),
                Step::Jump { .. } if jumps == MOST_JUMPS => return Err("a loop does not end"),
                Step::Jump { label } => (next, jumps) = (labels[label], jumps + 1),
                Step::JumpUnless { condition, label } => {
                    if registers[condition].ok_or("a branch depends on poison")? == 0 {
                        next = labels[label];
                    }
                }
                Step::Call { label } => callers.push(std::mem::replace(&mut next, labels[label])),
                Step::Return => match callers.pop() {
                    Some(caller) => next = caller,
                    None => return Ok(()),
                },
            }
        }
    }
}

/// A pointer moved within its variable.
fn offset(pointer: Word, words: Option<i64>) -> Word {
    let moved = pointer?.checked_add_signed(words?)?;
    (moved >> 32 == pointer? >> 32).then_some(moved)
}

fn pointee(
    variables: &mut [Vec<Word>],
    pointer: Word,
    words: usize,
) -> Result<&mut [Word], &'static str> {
    const FAULT: &str = "an address is poison or out of bounds";
    let pointer = pointer.ok_or(FAULT)?;
    let start = pointer as u32 as usize;
    variables[(pointer >> 32) as usize]
        .get_mut(start..start + words)
        .ok_or(FAULT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{build, module};
    use crate::{Composite, Detail, Global, Modifiers, Op, Scalar, StorageClass, Val};
    use spirv::{MemorySemantics, Scope};

    #[test]
    fn a_loop_passes_all_of_its_values_at_once() {
        let module = module("base");
        let function = build(&module, &[Ty::I32; 2], |b, x| {
            b.loop_while(
                x,
                |x| x[1].differs(0),
                |x| [x[1], x[0].unsigned_rem(x[1])].into(),
            )[0]
        });
        assert_eq!(interpret(&module, &function, &[1071, 462]), Ok(vec![21]));

        let endless = build(&module, &[Ty::BOOL], |b, x| {
            b.loop_while(x, |x| x[0], |x| x.into())[0]
        });
        assert_eq!(
            interpret(&module, &endless, &[1]),
            Err("a loop does not end".to_owned())
        );
    }

    #[test]
    fn each_call_of_a_routine_has_its_own_results() {
        let module = module("base");
        let function = build(&module, &[Ty::I32], |b, x| {
            let call = |x| {
                b.routine("powers", &[x], |x| {
                    [(0..20).fold(x[0], |power, _| power * x[0]), !x[0]].into()
                })
            };
            let (first, second) = (call(x[0]), call(x[0] + 1));
            b.construct(Ty::I32.with_lanes(3), &[first[0], second[0], first[1]])
        });
        assert_eq!(module.routines().len(), 1);
        assert_eq!(
            interpret(&module, &function, &[1]),
            Ok(vec![1, 1 << 21, 0xffff_fffe])
        );
    }

    #[test]
    fn poison_is_an_error_only_where_it_matters() {
        let module = module("base");
        let run = |body: for<'b> fn(Val<'b>, Val<'b>) -> Val<'b>| {
            let function = build(&module, &[Ty::I32], |_, x| {
                body(x[0], x[0].literal(1) / x[0])
            });
            interpret(&module, &function, &[0])
                .map_or_else(|error| error, |result| result[0].to_string())
        };
        assert_eq!(
            run(|zero, poison| zero.equals(0).select(zero + 7, poison)),
            "7"
        );
        assert_eq!(run(|zero, poison| poison & zero), "0");
        assert_eq!(run(|zero, poison| poison + zero), "the result is poison");
        assert_eq!(
            run(|zero, _| (zero - 5).binary(Op::SRem, 3)),
            "the result is poison"
        );
        assert_eq!(
            run(|zero, _| zero.b.allocate(Ty::I32).load(Ty::I32)),
            "the result is poison"
        );
        assert_eq!(
            run(|zero, poison| zero.b.choose(poison.less(0), || zero, || !zero)),
            "a branch depends on poison"
        );
    }

    #[test]
    fn a_float_out_of_range_converts_to_poison() {
        let module = module("full");
        let convert = |op, value: f64| {
            let function = build(&module, &[Ty::number(Scalar::F64, 1)], |_, x| {
                x[0].convert(op, Scalar::I8)
            });
            interpret(&module, &function, &[value.to_bits()])
                .ok()
                .map(|result| result[0])
        };
        let signed =
            [-129.0, -128.9, 127.9, 128.0, f64::NAN].map(|value| convert(Op::ConvertFToS, value));
        assert_eq!(signed, [None, Some(0x80), Some(127), None, None]);
        let unsigned = [-1.0, -0.9, 255.9, 256.0].map(|value| convert(Op::ConvertFToU, value));
        assert_eq!(unsigned, [None, Some(0), Some(255), None]);
    }

    #[test]
    fn lanes_move_as_the_composite_ops_say() {
        let module = module("full");
        let function = build(&module, &[Ty::I32.with_lanes(2), Ty::I32], |b, x| {
            let bytes = x[0].lane_at(x[1]).reinterpret(Ty::number(Scalar::I8, 4));
            let mixed = b.assemble(&[(bytes, 3), (!bytes, 0), (bytes, 1), (bytes, 0)]);
            let zero = bytes.lane(0).literal(0);
            mixed
                .with_lane(2, zero)
                .with_lane_at(x[1] + 2, zero + 9)
                .reinterpret(Ty::number(Scalar::I16, 2))
        });
        assert_eq!(
            interpret(&module, &function, &[0, 0x0403_0201, 1]),
            Ok(vec![0xfe04, 0x0900])
        );
    }

    #[test]
    fn a_global_keeps_its_contents_and_its_bounds() {
        let (module, class) = (module("base"), StorageClass::StorageBuffer);
        let array = module.ty(Composite::Array {
            element: Ty::I32,
            length: None,
            stride: Some(4),
        });
        let global = module.add_global(
            "counts",
            Global::new(module.pointer(module.ty(Composite::Block(array)), class)),
        );
        let function = build(&module, &[Ty::I32], |b, x| {
            let path = [b.address_of(global), x[0].literal(0), x[0]];
            let cell = b.pure(
                Op::AccessChain,
                module.pointer(Ty::I32, class),
                &path,
                Detail::None,
            );
            let relaxed = Modifiers::Atomic {
                scope: Scope::Device,
                semantics: MemorySemantics::empty(),
            };
            b.effect(
                Op::AtomicIAdd,
                Ty::I32,
                &[cell, x[0].literal(5)],
                module.detail(relaxed),
            )
        });
        let mut interpreter = Interpreter::new(&module, &function).unwrap();
        interpreter.set_global(global, &[10, 20]);
        assert_eq!(
            [interpreter.run(&[1]), interpreter.run(&[1])],
            [Ok(vec![20]), Ok(vec![25])]
        );
        assert_eq!(interpreter.global(global), [Some(10), Some(30)]);
        for outside in [2, u64::MAX] {
            assert_eq!(
                interpreter.run(&[outside]),
                Err("an address is poison or out of bounds".to_owned())
            );
        }
    }
}
