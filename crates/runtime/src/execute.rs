//! Runs a program's schedule for one list of arguments.

use crate::driver::{Driver, Launch, Outcome, Parameter};
use anyhow::{Context, Result, bail, ensure};
use spirvify_program::{Binding, Buffer, Dispatch, Program, PushConstant, Size, View};
use spirvify_target::Capability;
use spirvify_types::{Element, FloatFormat};
use std::borrow::Cow;
use std::collections::HashMap;

/// The value of one argument.
pub struct HostBuffer<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub view: View,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// In place of the program's.
    pub grid: Option<[u32; 3]>,
    /// How often to run from the same inputs.
    pub rounds: u32,
}

/// The outcome has the final contents of the arguments. `driver` has loaded the program's binary.
pub fn execute<'d>(
    program: &Program,
    driver: &'d mut dyn Driver,
    arguments: &[HostBuffer<'_>],
    settings: Settings,
) -> Result<Outcome<'d>> {
    program.check_runnable()?;
    let (takes, given) = (program.arguments.len(), arguments.len());
    ensure!(
        takes == given,
        "the program takes {takes} arguments, but has {given}"
    );
    let (needs, has) = (
        program.subgroup_size,
        driver.subgroup_size().unwrap_or(u32::MAX),
    );
    ensure!(
        needs <= has.into(),
        "it works across {needs} lanes, but {} has subgroups of {has}",
        driver.name()
    );

    let call = Call { program, arguments };
    call.check_indices()?;
    // The driver's buffers are the arguments, then the scratch, and then the push constants that are not pushed.
    let mut added = Vec::new();
    for buffer in &program.scratch {
        let mut bytes = vec![0; call.count(&buffer.bytes, "bytes of scratch")? as usize];
        for (place, word) in bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(buffer.initial.iter().cycle())
        {
            *place = word.to_le_bytes();
        }
        added.push(bytes);
    }
    let (mut launches, mut spilled) = (Vec::new(), HashMap::new());
    for dispatch in program.dispatches() {
        let launch = launches.push_mut(call.launch(dispatch, settings.grid)?);
        if let Some(slot) = dispatch.push_constant_buffer {
            let position = spilled
                .entry(std::mem::take(&mut launch.push_constants))
                .or_insert_with_key(|bytes| {
                    added.push(bytes.clone());
                    arguments.len() + added.len() - 1
                });
            launch.bindings.push((slot, *position));
        }
    }
    let given = arguments.iter().map(|argument| &*argument.bytes);
    let buffers: Vec<_> = given.chain(added.iter().map(Vec::as_slice)).collect();

    let mut outcome = driver.run(&launches, &buffers, settings.rounds)?;
    outcome.buffers.truncate(arguments.len());
    Ok(outcome)
}

/// A program with its arguments, from which every size follows.
struct Call<'a> {
    program: &'a Program,
    arguments: &'a [HostBuffer<'a>],
}

impl Call<'_> {
    fn launch(&self, dispatch: &Dispatch, grid: Option<[u32; 3]>) -> Result<Launch> {
        let binary = &self.program.binary;
        let mut launch = Launch {
            entry: dispatch.entry.clone(),
            workgroups: grid.map_or_else(|| self.workgroups(dispatch), Ok)?,
            workgroup_size: binary.workgroup_size(&dispatch.entry)?,
            bindings: Vec::new(),
            push_constants: Vec::new(),
            parameters: Vec::new(),
        };
        let constants = dispatch
            .push_constants
            .iter()
            .map(|constant| self.push_constant(constant));
        let constants = constants.collect::<Result<Vec<_>>>()?;

        if binary.flavor().has_descriptors {
            for binding in &dispatch.bindings {
                launch
                    .bindings
                    .push((binding.slot, self.position(binding.buffer)?));
            }
            launch.push_constants = constants.concat();
        } else {
            // Each buffer is followed by the numbers that Vulkan would push for it.
            let mut constants = constants.into_iter().map(Parameter::Value);
            for binding in &dispatch.bindings {
                launch.parameters.push(self.parameter(binding)?);
                launch
                    .parameters
                    .extend(constants.by_ref().take(binding.field_count));
            }
        }
        Ok(launch)
    }

    /// A kernel with a 32-bit `index` reads only the low half of one that it is passed.
    fn check_indices(&self) -> Result<()> {
        for (position, argument) in self.program.arguments.iter().enumerate() {
            let is_narrowed = argument.scalar
                && argument.number == Element::Index
                && self.program.index_bits == 32;
            if is_narrowed && let Some(value) = self.integer(position) {
                ensure!(
                    i32::try_from(value).is_ok(),
                    "argument {position} is {value}, which does not fit a 32-bit index; compile with --use-64bit-index"
                );
            }
        }
        Ok(())
    }

    /// A buffer's position among the driver's.
    fn position(&self, buffer: Buffer) -> Result<usize> {
        match buffer {
            Buffer::Argument(position) if position < self.arguments.len() => Ok(position),
            Buffer::Scratch(position) if position < self.program.scratch.len() => {
                Ok(self.arguments.len() + position)
            }
            Buffer::Argument(position) => bail!("no argument {position}"),
            Buffer::Scratch(_) => bail!("no such scratch buffer"),
        }
    }

    /// A scalar goes by value, as its bytes in memory.
    fn parameter(&self, binding: &Binding) -> Result<Parameter> {
        let position = self.position(binding.buffer)?;
        let Some(scalar) = self
            .program
            .arguments
            .get(position)
            .filter(|argument| argument.scalar)
        else {
            return Ok(Parameter::Buffer(position));
        };
        let is_plain = scalar.element_bits <= 64 && !matches!(scalar.number, Element::Complex(_));
        ensure!(
            is_plain && scalar.lanes.is_empty(),
            "OpenCL cannot pass {} by value; put it in a memref",
            scalar.ty
        );
        let bytes = self.arguments[position]
            .bytes
            .iter()
            .take(scalar.element_bits.div_ceil(8) as usize);
        let mut bytes: Vec<u8> = bytes.copied().collect();
        // A binary that has no number of this size takes a word.
        let has = |capability| self.program.binary.capabilities().contains(&capability);
        let is_native = match bytes.len() {
            1 => has(Capability::Int8),
            2 => {
                has(Capability::Int16)
                    || has(Capability::Float16) && scalar.number == Element::Float(FloatFormat::F16)
            }
            _ => true,
        };
        if !is_native {
            bytes.resize(4, 0);
        }
        Ok(Parameter::Value(bytes))
    }

    fn workgroups(&self, dispatch: &Dispatch) -> Result<[u32; 3]> {
        let Some(grid) = &dispatch.workgroups else {
            bail!("@{} states no grid; give one with --grid", dispatch.entry)
        };
        let [x, y, z] = grid.each_ref().map(|size| self.count(size, "workgroups"));
        Ok([x?, y?, z?])
    }

    /// The bytes of an `index`.
    fn push_constant(&self, constant: &PushConstant) -> Result<Vec<u8>> {
        let value = self
            .value_of(constant)
            .context("a push constant does not follow from the arguments")?;
        if self.program.index_bits == 64 {
            return Ok(value.to_le_bytes().into());
        }
        let narrow = i32::try_from(value)
            .ok()
            .with_context(|| format!("the size {value} does not fit a 32-bit index"))?;
        Ok(narrow.to_le_bytes().into())
    }

    fn count(&self, size: &Size, what: &str) -> Result<u32> {
        let value = self
            .size(size)
            .with_context(|| format!("the {what} do not follow from the arguments"))?;
        value
            .try_into()
            .ok()
            .with_context(|| format!("the arguments ask for {value} {what}"))
    }

    fn value_of(&self, constant: &PushConstant) -> Option<i64> {
        match *constant {
            PushConstant::Offset(argument) => self.view(argument)?.offset.try_into().ok(),
            PushConstant::Stride(argument, along) => {
                (*self.view(argument)?.strides.get(along)?).try_into().ok()
            }
            PushConstant::Word(argument, word) => {
                let bytes = self.arguments.get(argument)?.bytes.chunks(4).nth(word)?;
                let mut whole = [0; 4];
                whole[..bytes.len()].copy_from_slice(bytes);
                Some(i32::from_le_bytes(whole).into())
            }
            PushConstant::Size(ref size) => self.size(size),
        }
    }

    fn size(&self, size: &Size) -> Option<i64> {
        size.evaluate(&|leaf| match *leaf {
            Size::Dimension(argument, along) => {
                (*self.view(argument)?.sizes.get(along)?).try_into().ok()
            }
            Size::Scalar(argument) => self.integer(argument),
            _ => None,
        })
    }

    fn view(&self, argument: usize) -> Option<&View> {
        Some(&self.arguments.get(argument)?.view)
    }

    /// The value of an integer argument, sign-extended.
    fn integer(&self, argument: usize) -> Option<i64> {
        let number = Some(self.program.arguments.get(argument)?.number)
            .filter(|number| number.is_integer())?;
        let mut low = [0; 8];
        low.iter_mut()
            .zip(&*self.arguments[argument].bytes)
            .for_each(|(to, from)| *to = *from);
        let unused = 64 - number.width().min(64);
        Some(i64::from_le_bytes(low) << unused >> unused)
    }
}
