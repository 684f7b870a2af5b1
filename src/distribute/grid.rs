//! Chooses the workgroups for a nest. The innermost range runs along x, the next along y, and all
//! others along z.

use spirvify_mlir::Value;
use spirvify_program::{Operator, Size};
use super::coarsen;
use super::nest::Nest;
use super::settings::Tuning;

/// The fewest workgroups along an axis that Vulkan lets a device allow.
const MOST_GROUPS: i64 = 65_535;
/// The workgroups of a nest with reductions, each of which leaves one partial result.
pub const MOST_REDUCING_GROUPS: i64 = 256;
/// What the trips along x, y and z are taken for when the workgroups must be chosen without them.
const GUESSED_TRIPS: [[i64; 3]; 3] = [[65_536, 1, 1], [512, 128, 1], [256, 32, 8]];
/// A nest is not coarsened so far that fewer invocations than this are left to keep a device busy.
const FEWEST_INVOCATIONS: i64 = 1 << 13;

pub struct Axis {
    /// The positions of its ranges in the nest.
    pub ranges: std::ops::Range<usize>,
    pub invocations: i64,
    /// How many points an invocation computes at once.
    pub points: i64,
    pub groups: Size,
    /// Whether the workgroups may be too few, so that an invocation must come round again.
    pub wraps: bool,
}

pub fn axes<'c>(nest: &Nest<'c>, arguments: &[Value<'c>], tuning: &Tuning) -> [Axis; 3] {
    let rank = nest.ranges.len();
    let [second, third] = [1, 2].map(|inner| rank.saturating_sub(inner));
    let ranges = [second..rank, third..second, 0..third];
    let trips = ranges.clone().map(|positions| {
        let mut each = nest.ranges[positions].iter().map(|range| range.trips_on_host(arguments));
        each.try_fold(Size::Known(1), |product, trips| Some(product.with(Operator::Mul, trips?)))
    });
    let known = trips.each_ref().map(|trips| trips.as_ref().and_then(Size::known));
    let likely = [0, 1, 2].map(|axis| known[axis].unwrap_or(GUESSED_TRIPS[rank.min(3) - 1][axis]).max(1));
    let points = points_per_invocation(nest, likely, known[0].is_some(), tuning);
    let invocations = workgroup_size(likely, points, tuning.invocations);

    let reduces = !nest.reductions.is_empty();
    let mut room = MOST_REDUCING_GROUPS;
    [0, 1, 2].map(|axis| {
        let wanted = trips[axis].clone().filter(|_| !reduces).unwrap_or(likely[axis].into());
        let wanted = wanted.with(Operator::CeilDiv, invocations[axis] * points[axis]).with(Operator::Max, 1);
        let groups = wanted.clone().with(Operator::Min, if reduces { room } else { MOST_GROUPS });
        room /= groups.known().filter(|_| reduces).unwrap_or(1);
        let wraps = known[axis].is_none() || groups != wanted;
        Axis { ranges: ranges[axis].clone(), invocations: invocations[axis], points: points[axis], groups, wraps }
    })
}

/// An invocation takes several rows where there are any, because they have loads in common.
fn points_per_invocation(nest: &Nest<'_>, trips: [i64; 3], is_width_known: bool, tuning: &Tuning) -> [i64; 3] {
    // A single range that turns out short would be left with one workgroup.
    let may_be_short = nest.ranges.len() == 1 && !is_width_known;
    let affordable = (trips.into_iter().fold(1, i64::saturating_mul) / FEWEST_INVOCATIONS).max(1);
    let chosen = || if may_be_short { 1 } else { coarsen::points_for(nest).min(1 << affordable.ilog2()) };
    let count = tuning.points.unwrap_or_else(chosen);
    if nest.ranges.len() == 1 { [count.min(trips[0]), 1, 1] } else { [1, count.min(trips[1]), 1] }
}

/// As wide as the innermost range is, and then as high as the workgroup has room for.
fn workgroup_size(trips: [i64; 3], points: [i64; 3], mut room: i64) -> [i64; 3] {
    [0, 1, 2].map(|axis| {
        let useful = (trips[axis] as u64).div_ceil(points[axis] as u64).next_power_of_two();
        let size = useful.min(if axis == 2 { room.min(64) } else { room } as u64) as i64;
        room /= size;
        size
    })
}
