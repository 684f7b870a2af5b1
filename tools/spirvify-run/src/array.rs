//! A NumPy array, and its place in the buffer of an argument.

use anyhow::{Context, Result, ensure};
use npyz::{Endianness, TypeChar, TypeStr};
use spirvify_program::{Argument, View};
use spirvify_runtime::HostBuffer;
use spirvify_types::{Element, FloatFormat};
use std::io::Read;

/// The lanes of a vector element are its last dimensions.
pub struct Array {
    pub ty: TypeStr,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// `sizes` is such as `4x5`; it may be empty if the argument's are static.
    pub fn zeros(argument: &Argument, sizes: &str) -> Result<Self> {
        let sizes: Option<Vec<u64>> = match sizes {
            "" => argument
                .sizes
                .iter()
                .map(|&size| size?.try_into().ok())
                .collect(),
            _ => sizes.split('x').map(|size| size.parse().ok()).collect(),
        };
        let sizes = sizes.context("state its sizes, as in zeros:4x5")?;
        let mut array = Self {
            ty: numpy_type(argument)?,
            shape: [sizes, argument.lanes.clone()].concat(),
            bytes: vec![],
        };
        array.bytes = vec![0; array.size_in_bytes()?];
        Ok(array)
    }

    pub fn size_in_bytes(&self) -> Result<usize> {
        bytes_for(
            self.shape
                .iter()
                .copied()
                .chain(self.ty.num_bytes().map(|bytes| bytes as u64)),
        )
    }

    /// Puts the elements where the argument's layout has them.
    pub fn scatter(self, argument: &Argument) -> Result<HostBuffer<'static>> {
        self.check_fits(argument)?;
        let (view, step) = (
            view_of(argument, &self.shape[..argument.sizes.len()])?,
            argument.element_bits / 8,
        );
        if view.runs().eq(std::iter::once(0..view.extent())) {
            return Ok(HostBuffer {
                bytes: self.bytes.into(),
                view,
            });
        }
        let (mut bytes, mut rest) = (vec![0; bytes_for([view.extent(), step])?], &self.bytes[..]);
        for run in view.runs() {
            rest.read_exact(&mut bytes[(run.start * step) as usize..(run.end * step) as usize])?;
        }
        Ok(HostBuffer {
            bytes: bytes.into(),
            view,
        })
    }

    /// The inverse of [`Self::scatter`].
    pub fn gather(argument: &Argument, view: &View, buffer: &[u8]) -> Result<Self> {
        let (step, mut bytes) = (argument.element_bits / 8, Vec::new());
        for run in view.runs() {
            bytes
                .extend_from_slice(&buffer[(run.start * step) as usize..(run.end * step) as usize]);
        }
        Ok(Self {
            ty: numpy_type(argument)?,
            shape: [&view.sizes[..], &argument.lanes].concat(),
            bytes,
        })
    }

    fn check_fits(&self, argument: &Argument) -> Result<()> {
        let (wanted, found) = (numpy_type(argument)?, &self.ty);
        // MLIR's integers have no sign.
        let kind = |ty: &TypeStr| {
            if ty.type_char() == TypeChar::Uint {
                TypeChar::Int
            } else {
                ty.type_char()
            }
        };
        let is_alike = kind(found) == kind(&wanted) && found.size_field() == wanted.size_field();
        ensure!(
            is_alike && found.endianness() != Endianness::Big,
            "it takes {wanted} numbers, but the array has {found}"
        );

        let lanes = argument.lanes.iter().map(|&size| Some(size as i64));
        let sizes: Vec<_> = argument.sizes.iter().copied().chain(lanes).collect();
        let agree = sizes
            .iter()
            .zip(&self.shape)
            .all(|(wanted, &found)| wanted.is_none_or(|size| size as u64 == found));
        ensure!(
            agree && sizes.len() == self.shape.len(),
            "the array has the shape {:?}",
            self.shape
        );
        Ok(())
    }
}

/// Vulkan states a buffer's range in 32 bits.
fn bytes_for(factors: impl IntoIterator<Item = u64>) -> Result<usize> {
    let bytes = u32::try_from(factors.into_iter().fold(1, u64::saturating_mul));
    Ok(bytes
        .ok()
        .context("it is larger than the 4 GiB of a Vulkan buffer")? as usize)
}

/// A float that NumPy lacks is given by its bits.
fn numpy_type(argument: &Argument) -> Result<TypeStr> {
    let bits = argument.element_bits / argument.lanes.iter().product::<u64>().max(1);
    let kind = match argument.number {
        Element::BOOL => 'b',
        Element::Int(_) | Element::Index => 'i',
        Element::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => 'f',
        Element::Complex(FloatFormat::F32 | FloatFormat::F64) => 'c',
        Element::Float(_) | Element::Complex(_) => 'u',
    };
    let is_padded = argument
        .lanes
        .last()
        .is_some_and(|lanes| !lanes.is_power_of_two());
    let ty = format!("<{kind}{}", bits / 8)
        .parse()
        .ok()
        .filter(|_| bits.is_multiple_of(8) && !is_padded);
    ty.context("NumPy has no type with the layout of its elements")
}

/// An open offset is 0, and an open stride steps over all the dimensions after it.
fn view_of(argument: &Argument, sizes: &[u64]) -> Result<View> {
    let natural = |number: i64| {
        u64::try_from(number)
            .ok()
            .context("its offset or a stride is negative")
    };
    let (mut strides, mut inner) = (vec![0; sizes.len()], 1);
    for ((stride, stated), &size) in strides.iter_mut().zip(&argument.strides).zip(sizes).rev() {
        *stride = stated.map_or(Ok(inner), natural)?;
        inner = inner.max(stride.saturating_mul(size));
    }
    let view = View {
        offset: natural(argument.offset.unwrap_or(0))?,
        sizes: sizes.to_vec(),
        strides,
    };
    ensure!(
        !view.may_overlap(),
        "the array's elements would overlap in that layout"
    );
    Ok(view)
}
