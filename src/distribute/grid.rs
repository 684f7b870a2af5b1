//! Chooses the workgroups for a nest. The innermost range runs along x, the next along y, and all
//! others along z.
//!
//! ```text
//! trips of the ranges         invocations    points    workgroups
//! 1000                  ->    128            1         8
//! 512, 20               ->    32 x 4         1 x 1     1 x 128
//! 1024, 1024            ->    128 x 1        1 x 8     8 x 128       (if the body is small)
//! ```

use super::coarsen;
use super::nest::Nest;
use super::settings::Tuning;
use spirvify_mlir::Value;
use spirvify_program::{Operator, Size};

/// The fewest workgroups along an axis that Vulkan lets a device allow.
const MOST_GROUPS: i64 = 65_535;
/// The fewest invocations along z that Vulkan lets a device allow in a workgroup.
const MOST_DEPTH: i64 = 64;
/// The workgroups of a nest with reductions, each of which leaves one partial result.
pub const MOST_REDUCING_GROUPS: i64 = 256;
/// What the trips along x, y and z are taken for when the workgroups must be chosen without them.
const GUESSED_TRIPS: [[i64; 3]; 3] = [[65_536, 1, 1], [512, 128, 1], [256, 32, 8]];
/// A nest is not coarsened so far that fewer invocations than this are left to keep a device busy.
const FEWEST_INVOCATIONS: i64 = 1 << 13;

/// What runs along x, y or z.
pub struct Axis {
    /// The positions of its ranges in the nest.
    pub ranges: std::ops::Range<usize>,
    /// In one workgroup.
    pub invocations: i64,
    /// How many points an invocation computes at once.
    pub points: i64,
    pub groups: Size,
    /// Whether the workgroups may be too few, so that an invocation must come round again.
    pub wraps: bool,
}

pub fn axes<'c>(nest: &Nest<'c>, arguments: &[Value<'c>], tuning: &Tuning) -> [Axis; 3] {
    let space = IterationSpace {
        trips: nest
            .ranges
            .iter()
            .map(|range| range.trips_on_host(arguments))
            .collect(),
        reduces: !nest.reductions.is_empty(),
        most_points: coarsen::points_for(nest),
    };
    space.axes(tuning)
}

/// All about a nest that decides its grid.
struct IterationSpace {
    /// Of each range, outermost first; `None` where the host cannot know them.
    trips: Vec<Option<Size>>,
    reduces: bool,
    /// How many points the body is worth computing at once.
    most_points: i64,
}

impl IterationSpace {
    fn axes(&self, tuning: &Tuning) -> [Axis; 3] {
        // Deal the ranges to the axes, and guess the lengths that are not constants.
        let rank = self.trips.len();
        let [second, third] = [1, 2].map(|inner| rank.saturating_sub(inner));
        let ranges = [second..rank, third..second, 0..third];
        let trips = ranges
            .clone()
            .map(|positions| product(&self.trips[positions]));
        let known = trips
            .each_ref()
            .map(|trips| trips.as_ref().and_then(Size::known));
        let likely = [0, 1, 2].map(|axis| {
            known[axis]
                .unwrap_or(GUESSED_TRIPS[rank.min(3) - 1][axis])
                .max(1)
        });

        // Choose what one workgroup does.
        let points = self.points_per_invocation(likely, known[0].is_some(), tuning);
        let invocations = workgroup_size(likely, points, tuning.invocations);

        // Take enough workgroups, up to a limit. A grid that reduces is static, and its axes share one limit.
        let mut most_groups = if self.reduces {
            MOST_REDUCING_GROUPS
        } else {
            MOST_GROUPS
        };
        [0, 1, 2].map(|axis| {
            let length = match &trips[axis] {
                Some(trips) if !self.reduces => trips.clone(),
                _ => Size::Known(likely[axis]),
            };
            let wanted = length
                .with(Operator::CeilDiv, invocations[axis] * points[axis])
                .with(Operator::Max, 1);
            let groups = wanted.clone().with(Operator::Min, most_groups);
            if self.reduces {
                most_groups /= groups.known().expect("a grid that reduces is static");
            }
            let wraps = known[axis].is_none() || groups != wanted;
            Axis {
                ranges: ranges[axis].clone(),
                invocations: invocations[axis],
                points: points[axis],
                groups,
                wraps,
            }
        })
    }

    /// An invocation takes several rows where there are any, because they have loads in common.
    fn points_per_invocation(
        &self,
        trips: [i64; 3],
        is_width_known: bool,
        tuning: &Tuning,
    ) -> [i64; 3] {
        let has_one_range = self.trips.len() == 1;
        let count = match tuning.points {
            Some(count) => count,
            // A single range that turns out short would be left with one workgroup.
            None if has_one_range && !is_width_known => 1,
            None => {
                let all_points = trips.into_iter().fold(1, i64::saturating_mul);
                let affordable = (all_points / FEWEST_INVOCATIONS).max(1);
                self.most_points.min(1 << affordable.ilog2())
            }
        };
        if has_one_range {
            [count.min(trips[0]), 1, 1]
        } else {
            [1, count.min(trips[1]), 1]
        }
    }
}

/// `None` if a factor is.
fn product(factors: &[Option<Size>]) -> Option<Size> {
    let mut product = Size::Known(1);
    for factor in factors {
        product = product.with(Operator::Mul, factor.clone()?);
    }
    Some(product)
}

/// As wide as the innermost range is, and then as high as the workgroup has room for.
fn workgroup_size(trips: [i64; 3], points: [i64; 3], mut room: i64) -> [i64; 3] {
    let mut size = [1; 3];
    for axis in 0..3 {
        let useful = (trips[axis] as u64)
            .div_ceil(points[axis] as u64)
            .next_power_of_two();
        let most = if axis == 2 {
            room.min(MOST_DEPTH)
        } else {
            room
        };
        size[axis] = useful.min(most as u64) as i64;
        room /= size[axis];
    }
    size
}

#[cfg(test)]
mod tests {
    use super::*;

    const TUNING: Tuning = Tuning {
        invocations: 128,
        points: None,
    };

    fn space(trips: &[i64]) -> IterationSpace {
        let trips = trips
            .iter()
            .map(|&trips| Some(Size::Known(trips)))
            .collect();
        IterationSpace {
            trips,
            reduces: false,
            most_points: 8,
        }
    }

    /// The invocations, points and workgroups along each axis.
    fn grid(trips: &[i64]) -> [[i64; 3]; 3] {
        space(trips)
            .axes(&TUNING)
            .map(|axis| [axis.invocations, axis.points, axis.groups.known().unwrap()])
    }

    #[test]
    fn the_examples_hold() {
        assert_eq!(grid(&[1000]), [[128, 1, 8], [1, 1, 1], [1, 1, 1]]);
        assert_eq!(grid(&[512, 20]), [[32, 1, 1], [4, 1, 128], [1, 1, 1]]);
        assert_eq!(grid(&[1024, 1024]), [[128, 1, 8], [1, 8, 128], [1, 1, 1]]);
    }

    #[test]
    fn outer_ranges_share_z_which_has_its_own_limit() {
        assert_eq!(grid(&[16, 16, 1, 1]), [[1, 1, 1], [1, 1, 1], [64, 1, 4]]);
    }

    #[test]
    fn coarsening_leaves_enough_invocations() {
        let points = [1, 2, 3, 4, 100].map(|factor| grid(&[factor * FEWEST_INVOCATIONS])[0][1]);
        assert_eq!(points, [1, 2, 2, 4, 8]);
    }

    #[test]
    fn a_dynamic_range_is_not_coarsened_and_may_wrap() {
        let dynamic = IterationSpace {
            trips: vec![Some(Size::Dimension(0, 0))],
            ..space(&[])
        };
        let [x, ..] = dynamic.axes(&TUNING);
        assert_eq!((x.points, x.wraps), (1, true));
        let groups = [0, 129, 1 << 40].map(|length| x.groups.evaluate(&|_| Some(length)));
        assert_eq!(groups, [1, 2, MOST_GROUPS].map(Some));
    }

    #[test]
    fn every_grid_is_within_the_limits_and_wraps_just_if_it_is_too_small() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let rank = random.usize(1..=4);
            let trips: Vec<_> = (0..rank)
                .map(|_| random.i64(0..1 << 26) >> random.u32(..26))
                .collect();
            let tuning = Tuning {
                invocations: 1 << random.u32(..8),
                points: random.bool().then(|| random.i64(1..=64)),
            };
            let space = IterationSpace {
                reduces: random.bool(),
                ..space(&trips)
            };
            let axes = space.axes(&tuning);

            let groups = axes.each_ref().map(|axis| axis.groups.known().unwrap());
            assert!(
                axes.iter().map(|axis| axis.invocations).product::<i64>() <= tuning.invocations,
                "{trips:?}"
            );
            assert!(
                !space.reduces || groups.iter().product::<i64>() <= MOST_REDUCING_GROUPS,
                "{trips:?}"
            );
            assert!(
                axes.iter()
                    .rev()
                    .flat_map(|axis| axis.ranges.clone())
                    .eq(0..rank),
                "{trips:?}"
            );
            for (axis, groups) in axes.iter().zip(groups) {
                let length: i64 = trips[axis.ranges.clone()].iter().product();
                assert!((1..=MOST_GROUPS).contains(&groups), "{trips:?}");
                assert_eq!(
                    axis.wraps,
                    groups * axis.invocations * axis.points < length,
                    "{trips:?}"
                );
            }
        }
    }
}
