//! Loads from images.

use crate::analysis::types::ImageType;
use crate::convert::lowering::Lowering;
use spirvify_emulate::numbers::{Extension, Num};
use spirvify_ir::{Composite, Detail, Op, Ty, Val, Vals};
use spirvify_mlir::Operation;
use spirvify_target::{Capability, Result, Scalar};

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn fetch(
        &self,
        op: Operation<'c>,
        pointer: Val<'b>,
        ty: &ImageType,
        indices: &[Val<'b>],
    ) -> Result<()> {
        let (b, module) = (self.b, self.b.module);
        b.target().require(
            if ty.axes.len() == 1 {
                Capability::Sampled1D
            } else {
                Capability::Shader
            },
            "this image",
        )?;
        let coordinates: Vals = ty
            .axes
            .iter()
            .map(|&axis| indices[axis].resize(Scalar::I32, true))
            .collect();
        let point = self.pack(Ty::number(Scalar::I32, coordinates.len()), &coordinates);
        let sampled = pointer.load(module.ty(Composite::SampledImage(ty.image(module))));
        let image = b.pure(Op::Image, ty.image(module), &[sampled], Detail::None);
        let channels = b.pure(
            Op::ImageFetch,
            module.ty(Composite::Channels(ty.texel, 4)),
            &[image, point],
            Detail::None,
        );
        let plain = Ty::number(
            if ty.element.is_float() {
                Scalar::F32
            } else {
                Scalar::I32
            },
            1,
        );
        self.define(
            op,
            match ty.element.is_float() {
                true => Num::from(channels.member(0, plain)).convert_float(ty.element),
                false => Num::from(
                    channels
                        .member(0, module.ty(Composite::Channels(ty.texel, 1)))
                        .reinterpret(plain),
                )
                .resize(ty.element, Extension::Any),
            },
        )
    }
}
