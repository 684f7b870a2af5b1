//! The SPIR-V extensions that the lowering asks a target about.

pub const ATOMIC_FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";
pub const COOPERATIVE_MATRIX: &str = "SPV_KHR_cooperative_matrix";
pub const FLOAT_CONTROLS: &str = "SPV_KHR_float_controls";
pub const INTEGER_DOT_PRODUCT: &str = "SPV_KHR_integer_dot_product";
pub const NON_SEMANTIC_INFO: &str = "SPV_KHR_non_semantic_info";
pub const STORAGE_8_BIT: &str = "SPV_KHR_8bit_storage";
pub const STORAGE_16_BIT: &str = "SPV_KHR_16bit_storage";
pub const STORAGE_BUFFER: &str = "SPV_KHR_storage_buffer_storage_class";
