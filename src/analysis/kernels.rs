//! A kernel as its host sees it: the ABI of its parameters, and its arguments in a [`Program`].

use super::launches::{Extent, Launches, lanes_spanned};
use super::target;
use super::types::FromMlir;
use spirvify_mlir::{Operation, Type};
use spirvify_program::abi::KernelAbi;
use spirvify_program::{Argument, Kind, Program, Slot};
use spirvify_target::{Error, Result, StorageClass};
use spirvify_types::{MemRefType, Slots, VectorType};

/// `memrefs` has the type of each parameter that is a memref.
pub(crate) fn abi_of<'a>(
    kernel: Operation<'_>,
    memrefs: impl IntoIterator<Item = Option<&'a MemRefType>>,
) -> KernelAbi {
    let mut stated = kernel.interface_abis().into_iter();
    let mut abi = KernelAbi::default();
    for (position, memref) in memrefs.into_iter().enumerate() {
        let stated = stated.next().flatten();
        if stated.is_some_and(|it| it.storage_class == Some(StorageClass::PushConstant))
            && target::at(kernel, 32).flavor().has_descriptors
            && let Ok(Some(scalar)) = VectorType::from_type(kernel.signature().0[position])
        {
            abi.add_pushed_scalar(Slots::of(&scalar).element_bits());
        } else {
            abi.add_parameter(
                memref,
                stated.map(|it| Slot {
                    set: it.set,
                    binding: it.binding,
                }),
            );
        }
    }
    abi
}

/// Also returns the buffer that holds the argument, which for a scalar is a memref of rank 0.
pub fn describe_argument(ty: Type<'_>) -> Result<(Argument, MemRefType)> {
    let about_type = |error| Error::new(format_args!("{ty}: {error}"));
    let (buffer, is_scalar) = match MemRefType::from_type(ty).map_err(about_type)? {
        Some(memref) => (memref, false),
        None => match VectorType::from_type(ty).map_err(about_type)? {
            Some(element) => (MemRefType::dense(element, &[]), true),
            None => {
                return Err(Error::new(format_args!(
                    "{ty} is neither a memref nor a number"
                )));
            }
        },
    };
    Ok((Argument::new(ty.to_string(), &buffer, is_scalar), buffer))
}

/// The program that lists these kernels of one module. `types_of` gives the types of each one's arguments.
pub(crate) fn list<'c>(
    kernels: &[Operation<'c>],
    launches: &Launches,
    types_of: impl Fn(Operation<'c>) -> Vec<Type<'c>>,
) -> Program {
    let mut program = Program::new(Kind::Kernels);
    for &kernel in kernels {
        let described = types_of(kernel)
            .into_iter()
            .map(describe_argument)
            .collect::<Result<(Vec<_>, Vec<_>)>>();
        let (arguments, buffers) = match described {
            Ok(described) => described,
            Err(reason) => return Program::new(Kind::Opaque(reason.to_string())),
        };
        let grid = Extent::Grid
            .of(kernel, launches)
            .map(|counts| counts.map(i64::from));
        let name = kernel.symbol_name().unwrap_or_default().into_owned();
        program.add_kernel(
            name,
            &abi_of(kernel, buffers.iter().map(Some)),
            arguments,
            grid,
        );
    }
    program.subgroup_size = kernels
        .first()
        .and_then(|kernel| kernel.parent())
        .map_or(1, least_subgroup_size);
    program
}

/// The fewest lanes that the constant widths in a module's ops need.
pub(crate) fn least_subgroup_size(module: Operation<'_>) -> i64 {
    let mut lanes = 1;
    module.walk(|op| lanes = lanes.max(lanes_spanned(op).unwrap_or(1)));
    lanes
}
