//! `!gpu.mma_matrix`, which the C API cannot look into.

use crate::error::Result;
use crate::spirv::Scalar;
use crate::target::Target;

pub struct MatrixType {
    /// Such as `16x8`.
    shape: String,
    pub scalar: Scalar,
    is_unsigned: bool,
    /// As the SPIR-V dialect spells it.
    role: &'static str,
}

impl MatrixType {
    /// Reads `!gpu.mma_matrix<16x8xf16, "AOp">`.
    pub fn parse(text: &str) -> Option<Self> {
        let (shaped, role) = text.strip_prefix("!gpu.mma_matrix<")?.split_once(", \"")?;
        let (shape, element) = shaped.rsplit_once('x')?;
        let scalar =
            Scalar::ALL.into_iter().find(|scalar| scalar.to_string() == element.trim_start_matches(['s', 'u']))?;
        let role = [("AOp", "MatrixA"), ("BOp", "MatrixB"), ("COp", "MatrixAcc")]
            .iter()
            .find(|row| role.starts_with(row.0))?
            .1;
        Some(Self { shape: shape.into(), scalar, is_unsigned: element.starts_with('u'), role })
    }

    pub fn is_signed(&self) -> bool {
        !self.scalar.is_float() && !self.is_unsigned
    }

    pub fn spelling(&self) -> String {
        format!("!spirv.coopmatrix<{}x{}, Subgroup, {}>", self.shape, self.scalar, self.role)
    }

    pub fn check_available(&self, target: &Target) -> Result<()> {
        let mut needs =
            ["CooperativeMatrixKHR", "SPV_KHR_cooperative_matrix"].into_iter().chain(self.scalar.capability());
        needs.try_for_each(|feature| target.require(feature, "a subgroup matrix of this type"))
    }
}
