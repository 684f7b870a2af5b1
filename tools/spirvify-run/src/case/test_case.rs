//! One case, and running a program against it.

use super::compare::Expected;
use super::layout::Layout;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spirvify_program::Program;
use spirvify_runtime::{Driver, HostBuffer, Settings, Timing, execute};
use std::borrow::Cow;

/// All contents are bytes as the device has them.
#[derive(Serialize, Deserialize)]
pub struct Case {
    /// One for each argument, as the inputs are.
    pub layouts: Vec<Layout>,
    pub inputs: Vec<ByteBuf>,
    pub expected: Vec<Expected>,
    /// For floats; both relative and absolute.
    pub tolerance: f64,
    /// For a kernel, which has no grid of its own.
    pub grid: Option<[u32; 3]>,
    /// The size of subgroup that the expected values assume, if they do.
    pub subgroup_size: Option<u32>,
}

impl Case {
    /// Why the expected values do not hold on this driver, if they do not.
    pub fn reason_to_skip(&self, driver: &dyn Driver) -> Option<String> {
        let (assumed, has) = (self.subgroup_size?, driver.subgroup_size()?);
        (assumed != has).then(|| {
            format!(
                "it assumes subgroups of {assumed}, but {} has {has}",
                driver.name()
            )
        })
    }

    /// Runs the program, and compares. `runner` is what a difference calls the driver.
    pub fn run(
        &self,
        program: &Program,
        driver: &mut dyn Driver,
        rounds: u32,
        runner: &str,
    ) -> Result<Vec<Timing>> {
        let mut arguments = Vec::new();
        for (layout, bytes) in self.layouts.iter().zip(&self.inputs) {
            arguments.push(HostBuffer {
                bytes: Cow::Borrowed(bytes),
                view: layout.view.clone(),
            });
        }
        let outcome = execute(
            program,
            driver,
            &arguments,
            Settings {
                grid: self.grid,
                rounds,
            },
        )?;
        self.compare(&outcome.buffers, runner)?;
        Ok(outcome.timings)
    }

    /// The error describes the first differences of each buffer.
    pub fn compare(&self, found: &[Cow<'_, [u8]>], runner: &str) -> Result<()> {
        let mut reports = Vec::new();
        for expected in &self.expected {
            let (layout, found) = (&self.layouts[expected.position], &found[expected.position]);
            reports.extend(expected.differences(layout, found, self.tolerance, runner));
        }
        ensure!(reports.is_empty(), "{}", reports.join("\n"));
        Ok(())
    }

    /// A stored case may be damaged, and its sizes must not lead outside a buffer.
    pub(super) fn check_sizes(&self) -> Result<()> {
        let fits = |position: usize, bytes: &[u8]| {
            self.layouts
                .get(position)
                .is_some_and(|layout| layout.holds(bytes))
        };
        let inputs_fit = self
            .inputs
            .iter()
            .enumerate()
            .all(|(position, bytes)| fits(position, bytes));
        let results_fit = self
            .expected
            .iter()
            .all(|expected| fits(expected.position, &expected.bytes));
        ensure!(
            self.inputs.len() == self.layouts.len() && inputs_fit && results_fit,
            "its buffers do not fit their types"
        );
        Ok(())
    }
}
