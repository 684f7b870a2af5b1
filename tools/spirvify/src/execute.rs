//! Runs a binary as its reflection says.

use crate::driver::{Driver, is_for_opencl};
use crate::reflection::{self, Buffer, Field, Reflection};
use crate::view::View;
use anyhow::{Context, Result, bail, ensure};
use spirvify::distribute::Size;
use spirvify_runtime::opencl::Parameter;
use spirvify_runtime::{Dispatch, Shader, Timing};

/// The value of one argument.
pub struct Given {
    pub bytes: Vec<u8>,
    pub view: View,
}

pub struct Execution<'a> {
    pub reflection: &'a Reflection,
    pub shader: &'a Shader,
    /// In place of the reflection's.
    pub grid: Option<[u32; 3]>,
    pub rounds: u32,
}

/// More than any device binds, and few enough to list.
const MOST_BINDINGS: u32 = 1 << 20;

/// The types whose bytes in memory are what an OpenCL kernel takes.
const BY_VALUE: [&str; 7] = ["i8", "i16", "i32", "i64", "index", "f32", "f64"];

impl Execution<'_> {
    /// Leaves the final contents in `arguments`.
    pub fn run(&self, driver: &dyn Driver, arguments: &mut [Given]) -> Result<Vec<Timing>> {
        let all = &self.reflection.dispatches;
        let bindings = &all.first().context("there is nothing to dispatch")?.bindings;
        let names = || all.iter().map(|dispatch| dispatch.entry.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(all.iter().all(|each| each.bindings == *bindings), "choose one kernel with --entry: {}", names());

        let (needs, has) = (self.reflection.subgroup_size, driver.subgroup_size().unwrap_or(u32::MAX));
        ensure!(needs <= has.into(), "it works across {needs} lanes, but {} has subgroups of {has}", driver.name());

        let numbers = Numbers { reflection: self.reflection, arguments };
        let constants = all.iter().map(|dispatch| numbers.push_constants(dispatch)).collect::<Result<Vec<_>>>()?;
        let dispatches = all.iter().zip(&constants).map(|(dispatch, push_constants)| {
            let workgroups = self.grid.map_or_else(|| numbers.workgroups(dispatch), Ok)?;
            Ok(Dispatch { shader: self.shader, entry: &dispatch.entry, workgroups, push_constants })
        });
        let dispatches = dispatches.collect::<Result<Vec<_>>>()?;
        let sizes = bindings.iter().map(|binding| numbers.scratch_bytes(binding.buffer)).collect::<Result<Vec<_>>>()?;
        let listed = if is_for_opencl(self.shader) { &bindings[..] } else { &[] };
        let parameters =
            constants.iter().map(|fields| numbers.parameters(listed, fields)).collect::<Result<Vec<_>>>()?;

        let mut contents = take_contents(bindings, &sizes, arguments)?;
        let timings = driver.launch(&dispatches, &parameters, &mut contents, self.rounds)?;
        for binding in bindings {
            if let Buffer::Argument(position) = binding.buffer {
                arguments[position].bytes = std::mem::take(&mut contents[binding.binding as usize]);
            }
        }
        Ok(timings)
    }
}

/// The first contents of the buffer at each binding of set 0.
fn take_contents(
    bindings: &[reflection::Binding],
    scratch_bytes: &[usize],
    arguments: &mut [Given],
) -> Result<Vec<Vec<u8>>> {
    let mut contents = Vec::new();
    for (&reflection::Binding { set, binding, buffer, .. }, &size) in bindings.iter().zip(scratch_bytes) {
        ensure!(set == 0, "a buffer is in descriptor set {set}, but only set 0 is bound");
        ensure!(binding < MOST_BINDINGS, "binding {binding} is past what a device has");
        contents.resize(contents.len().max(binding as usize + 1), Vec::new());
        contents[binding as usize] = match buffer {
            Buffer::Argument(position) => std::mem::take(
                &mut arguments.get_mut(position).with_context(|| format!("no argument {position}"))?.bytes,
            ),
            Buffer::Scratch(_) => vec![0; size],
        };
    }
    Ok(contents)
}

/// Works out the reflection's sizes for one list of arguments.
struct Numbers<'a> {
    reflection: &'a Reflection,
    arguments: &'a [Given],
}

impl Numbers<'_> {
    /// An OpenCL kernel takes a scalar by value, and a buffer followed by the numbers that Vulkan would push.
    fn parameters(&self, bindings: &[reflection::Binding], pushed: &[u8]) -> Result<Vec<Parameter>> {
        let (mut parameters, mut fields) = (Vec::new(), pushed.chunks(self.reflection.index_bits as usize / 8));
        for binding in bindings {
            parameters.push(match binding.buffer {
                Buffer::Argument(position) if self.reflection.arguments.get(position).is_some_and(|it| it.scalar) => {
                    let ty = self.reflection.arguments[position].ty.as_str();
                    ensure!(BY_VALUE.contains(&ty), "OpenCL cannot pass {ty} by value; put it in a memref");
                    Parameter::Value(self.arguments[position].bytes.clone())
                }
                _ => Parameter::Buffer(binding.binding as usize),
            });
            parameters.extend(fields.by_ref().take(binding.field_count).map(|field| Parameter::Value(field.into())));
        }
        Ok(parameters)
    }

    /// The size of a scratch buffer; zero for an argument.
    fn scratch_bytes(&self, buffer: Buffer) -> Result<usize> {
        let Buffer::Scratch(position) = buffer else { return Ok(0) };
        let scratch = self.reflection.scratch.get(position).context("no such scratch buffer")?;
        Ok(self.count(&scratch.bytes, "bytes of scratch")? as usize)
    }

    fn workgroups(&self, dispatch: &reflection::Dispatch) -> Result<[u32; 3]> {
        let Some(grid) = &dispatch.workgroups else {
            bail!("@{} states no grid; give one with --grid", dispatch.entry)
        };
        let [x, y, z] = grid.each_ref().map(|size| self.count(size, "workgroups"));
        Ok([x?, y?, z?])
    }

    fn push_constants(&self, dispatch: &reflection::Dispatch) -> Result<Vec<u8>> {
        let (mut bytes, width) = (Vec::new(), self.reflection.index_bits as usize / 8);
        for constant in &dispatch.push_constants {
            ensure!(constant.offset as usize == bytes.len(), "the push constants have a gap or are out of order");
            let value = self.field(&constant.value).context("a push constant does not follow from the arguments")?;
            ensure!(width == 8 || i32::try_from(value).is_ok(), "the size {value} does not fit a 32-bit index");
            bytes.extend(value.to_le_bytes().into_iter().take(width));
        }
        Ok(bytes)
    }

    fn count(&self, size: &Size, what: &str) -> Result<u32> {
        let value = self.size(size).with_context(|| format!("the {what} do not follow from the arguments"))?;
        value.try_into().ok().with_context(|| format!("the arguments ask for {value} {what}"))
    }

    fn field(&self, field: &Field) -> Option<i64> {
        match *field {
            Field::Offset(argument) => self.arguments.get(argument)?.view.offset.try_into().ok(),
            Field::Stride(argument, along) => (*self.arguments.get(argument)?.view.strides.get(along)?).try_into().ok(),
            Field::Size(ref size) => self.size(size),
        }
    }

    fn size(&self, size: &Size) -> Option<i64> {
        size.evaluate(&|leaf| match *leaf {
            Size::Dimension(argument, along) => (*self.arguments.get(argument)?.view.sizes.get(along)?).try_into().ok(),
            Size::Scalar(argument) => self.integer(argument),
            _ => None,
        })
    }

    fn integer(&self, argument: usize) -> Option<i64> {
        let width = self.reflection.arguments.get(argument)?.integer_width()?;
        let low =
            self.arguments.get(argument)?.bytes.iter().take(8).rev().fold(0, |all, &byte| all << 8 | i64::from(byte));
        let unused = 64 - width.clamp(1, 64);
        Some(low << unused >> unused)
    }
}
