//! The sizes past which the answer is an error. `docs/limits.md` lists them for users.

/// Lanes of one vector, or elements of one tensor.
pub const LANES: usize = 65_536;
/// Multiply-adds in one contraction.
pub const CONTRACTION_STEPS: usize = 1 << 22;
pub const INTEGER_WIDTH: u32 = 1024;
/// Regions inside one another. Each may take a few of SPIR-V's 1,023 levels.
pub const NESTING: usize = 250;
/// SPIR-V's limit on the parameters of a function.
pub const PARAMETERS: usize = 255;
/// SPIR-V's limit on the members of a struct.
pub const STRUCT_MEMBERS: usize = 16_383;
/// What fits the 16-bit word count of one instruction.
pub const CONSTANT_ELEMENTS: usize = 65_532;
/// Instructions and blocks that are built for one module; SPIR-V has 4,194,303 ids.
pub const INSTRUCTIONS: usize = 4_000_000;
/// Blocks of one region.
pub const BLOCKS: usize = 100_000;
/// Variables of one function; SPIR-V allows 524,287.
pub const LOCAL_VARIABLES: usize = 500_000;
/// SPIR-V's limit on the variables of a module.
pub const GLOBAL_VARIABLES: usize = 65_535;
/// Calls that are inlined into one function. They can multiply without making any instruction.
pub const INLINED_CALLS: usize = 65_536;
/// Elements that are set aside for an allocation whose size is dynamic but bounded.
pub const BOUNDED_ALLOCATION: i128 = 1 << 20;
