//! Running a compiled [`Program`].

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
pub fn interpret(module: &Module, function: &Function, arguments: &[u64]) -> Result<Vec<u64>, String> {
    Interpreter::new(module, function)?.run(arguments)
}

/// A function that is ready to run many times. Global variables keep their contents between runs.
pub struct Interpreter {
    program: Program,
    flavor: &'static Flavor,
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
                return Err("the interpreter passes only numbers; keep an array in a global variable".to_owned());
            };
            parameter_masks.extend(std::iter::repeat_n(scalar.mask(), lanes.into()));
        }
        let program = compile(module, function)?;
        Ok(Self { registers: program.registers.clone(), program, flavor: module.target.flavor(), parameter_masks })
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
        self.program.globals.get(&global).map_or(&[], |&variable| &self.program.variables[variable])
    }

    /// Takes the bits of each lane of each parameter, and gives those of each scalar in the result.
    pub fn run(&mut self, arguments: &[u64]) -> Result<Vec<u64>, String> {
        let main = self.program.main.clone();
        if arguments.len() != main.parameters.len() {
            return Err(format!("the function takes {} words, not {}", main.parameters.len(), arguments.len()));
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
        let Program { steps, labels, variables, .. } = &mut self.program;
        let (steps, registers) = (&steps[..], &mut self.registers[..]);
        let (mut next, mut callers, mut jumps) = (labels[label], Vec::new(), 0);
        loop {
            next += 1;
            match steps[next - 1] {
                Step::Scalar { op, from, to, result, operands: [a, b, c] } => {
                    registers[result] = evaluate(op, from, to, [registers[a], registers[b], registers[c]], self.flavor);
                }
                Step::Copy { to, from } => registers[to] = registers[from],
                Step::CheckIndex { result, index, length } => {
                    if registers[index].is_none_or(|index| index >= length) {
                        registers[result] = None;
                    }
                }
                Step::Offset { pointer, index, scalar, stride } => {
                    let words = registers[index].and_then(|index| scalar.sign_extend(index).checked_mul(stride as i64));
                    registers[pointer] = offset(registers[pointer], words);
                }
                Step::Load { result, pointer, words } => {
                    let contents = pointee(variables, registers[pointer], words)?;
                    registers[result..result + words].copy_from_slice(contents);
                }
                Step::Store { pointer, value, words } => {
                    pointee(variables, registers[pointer], words)?.copy_from_slice(&registers[value..value + words]);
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

fn pointee(variables: &mut [Vec<Word>], pointer: Word, words: usize) -> Result<&mut [Word], &'static str> {
    const FAULT: &str = "an address is poison or out of bounds";
    let pointer = pointer.ok_or(FAULT)?;
    let start = pointer as u32 as usize;
    variables[(pointer >> 32) as usize].get_mut(start..start + words).ok_or(FAULT)
}
