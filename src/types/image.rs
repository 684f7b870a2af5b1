//! Memrefs in `#spirv.storage_class<Image>`, which are sampled images of one channel.

use super::{Element, FloatFormat};
use crate::error::{Result, refuse};
use crate::mlir::{Type, TypeKind};
use crate::spirv::Scalar;

pub struct ImageType {
    pub element: Element,
    /// What a fetch gives, which Vulkan wants to have 32 bits: `f32`, `si32` or `ui32`.
    pub texel: &'static str,
    /// The memref's dimension for each coordinate, `x` first.
    pub axes: Vec<usize>,
}

impl ImageType {
    /// `None` for any other type.
    pub fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let TypeKind::MemRef { element: written, space: Some(space), .. } = ty.kind() else { return Ok(None) };
        if space.to_string() != "#spirv.storage_class<Image>" {
            return Ok(None);
        }
        let (element, texel) = match Element::of(written)? {
            Some(float @ Element::Float(FloatFormat::F16 | FloatFormat::F32)) => (float, "f32"),
            Some(integer @ Element::Int(8 | 16 | 32)) if written.to_string().starts_with('u') => (integer, "ui32"),
            Some(integer @ Element::Int(8 | 16 | 32)) => (integer, "si32"),
            _ => refuse!("an image holds f16, f32, or integers of 8, 16 or 32 bits; use a buffer"),
        };
        let map = ty.layout_map().expect("a ranked memref");
        let axes: Option<Vec<_>> = map.result_dimensions().into_iter().rev().collect();
        match axes.filter(|axes| (1..=3).contains(&axes.len())) {
            Some(axes) => Ok(Some(Self { element, texel, axes })),
            None => refuse!("an image has 1 to 3 dimensions, and its layout can only reorder them; use a buffer"),
        }
    }

    /// The signless form of [`Self::texel`].
    pub fn scalar(&self) -> Scalar {
        if self.element.is_float() { Scalar::F32 } else { Scalar::I32 }
    }

    pub fn image(&self) -> String {
        let (texel, rank) = (self.texel, self.axes.len());
        format!("!spirv.image<{texel}, Dim{rank}D, DepthUnknown, NonArrayed, SingleSampled, NeedSampler, Unknown>")
    }

    pub fn sampled_image(&self) -> String {
        format!("!spirv.sampled_image<{}>", self.image())
    }

    pub fn pointer(&self) -> String {
        format!("!spirv.ptr<{}, UniformConstant>", self.sampled_image())
    }
}
