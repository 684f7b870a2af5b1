//! Times dispatches by the device's own clock.

use super::commands::Commands;
use super::device::{Device, Lifetime};
use anyhow::Result;
use ash::vk;
use std::time::Duration;

/// Two timestamps for each dispatch.
pub struct Timer<'a> {
    device: &'a Device,
    pool: Option<vk::QueryPool>,
    dispatches: usize,
}

impl<'a> Timer<'a> {
    pub fn new(device: &'a Device, dispatches: usize) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
        let info = info.query_count(2 * dispatches as u32);
        // SAFETY: the queue has a clock, and the pool is not empty.
        let create = || unsafe {
            device.own(
                Lifetime::Run,
                device.raw.create_query_pool(&info, None),
                ash::Device::destroy_query_pool,
            )
        };
        let pool = (device.adapter.clock().1 > 0 && dispatches > 0)
            .then(create)
            .transpose()?;
        Ok(Self {
            device,
            pool,
            dispatches,
        })
    }

    /// Times what `record` records as the dispatch with this number.
    pub fn around(&self, commands: &Commands<'a>, number: usize, record: impl FnOnce()) {
        let Some(pool) = self.pool else {
            return record();
        };
        assert!(number < self.dispatches);
        let (raw, first) = (&self.device.raw, 2 * number as u32);
        // SAFETY: the query is in the pool, and the command buffer is recording.
        let stamp = |query| unsafe {
            raw.cmd_reset_query_pool(commands.raw, pool, query, 1);
            raw.cmd_write_timestamp(
                commands.raw,
                vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                pool,
                query,
            );
        };
        stamp(first);
        record();
        stamp(first + 1);
    }

    /// After the commands that timed every dispatch have run.
    pub fn read(&self) -> Result<Vec<Duration>> {
        let Some(pool) = self.pool else {
            return Ok(Vec::new());
        };
        let mut stamps = vec![0_u64; 2 * self.dispatches];
        // SAFETY: the pool has this many queries, each of 64 bits.
        unsafe {
            self.device.raw.get_query_pool_results(
                pool,
                0,
                &mut stamps,
                vk::QueryResultFlags::TYPE_64,
            )
        }?;
        let (period, bits) = self.device.adapter.clock();
        let ticks = |pair: &[u64]| pair[1].wrapping_sub(pair[0]) & (u64::MAX >> (64 - bits));
        Ok(stamps
            .chunks(2)
            .map(|pair| Duration::from_nanos((ticks(pair) as f64 * period) as u64))
            .collect())
    }
}
