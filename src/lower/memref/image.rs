//! Loads from images.

use crate::error::Result;
use crate::lower::Lowering;
use crate::mlir::Operation;
use crate::numbers::{Extension, Num};
use crate::spirv::{Composite, Detail, Op, Scalar, Ty, Val, Vals};
use crate::types::ImageType;

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn fetch(&self, op: Operation<'c>, pointer: Val<'b>, ty: &ImageType, indices: &[Val<'b>]) -> Result<()> {
        let (b, spelled) = (self.b, |text: String| self.b.module.ty(Composite::Spelled(text)));
        b.target().require(if ty.axes.len() == 1 { "Sampled1D" } else { "Shader" }, "this image")?;
        let coordinates: Vals = ty.axes.iter().map(|&axis| indices[axis].resize(Scalar::I32, true)).collect();
        let point = self.pack(Ty::number(Scalar::I32, coordinates.len()), &coordinates);
        let image = b.pure(Op::Image, spelled(ty.image()), &[pointer.load(spelled(ty.sampled_image()))], Detail::None);
        let channels =
            b.pure(Op::ImageFetch, spelled(format!("vector<4x{}>", ty.texel)), &[image, point], Detail::None);
        let plain = Ty::number(ty.scalar(), 1);
        self.define(
            op,
            match ty.element.is_float() {
                true => Num::from(channels.member(0, plain)).convert_float(ty.element),
                false => Num::from(channels.member(0, spelled(ty.texel.into())).reinterpret(plain))
                    .resize(ty.element, Extension::Any),
            },
        )
    }
}
