//! What the user of the pass chooses.

use spirvify_target::Target;

/// The most points that a user can ask an invocation to compute at once.
pub const MOST_POINTS: i64 = 64;

pub struct Settings<'a> {
    /// The function; by default each that leads to a nest, returns nothing and is not called.
    pub entry: Option<&'a str>,
    pub is_sequential: bool,
    /// Of each invocation; `None` leaves the choice to the pass.
    pub points: Option<i64>,
    /// Whether anything but the `gpu.module`s stays.
    pub keeps_host: bool,
}

/// How large a workgroup is, and how much each of its invocations does.
pub struct Tuning {
    pub invocations: i64,
    pub points: Option<i64>,
}

impl Tuning {
    pub fn new(settings: &Settings<'_>, target: &Target) -> Self {
        /// Where the target allows so many. It is a multiple of every subgroup size.
        const INVOCATIONS: u32 = 128;
        let most = target
            .limits
            .max_workgroup_invocations
            .clamp(1, INVOCATIONS);
        Self {
            invocations: 1 << most.ilog2(),
            points: settings.points,
        }
    }
}
