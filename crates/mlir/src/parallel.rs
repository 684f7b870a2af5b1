//! Work on the context's threads. Only plain data crosses between threads, and each makes its own handles.

use crate::bridge::{addresses, ffi};
use crate::handles::{Context, Location, Operation};
use crate::panics;
use crate::root::{Module, Root};
use mlir_sys::MlirOperation;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

/// Calls `read` on each stretch of `ops`, and returns the results in order. It has no way to change IR, and
/// this thread changes none while it waits.
pub fn read_in_parallel<R: Send>(
    ops: &[Operation<'_>],
    stretch: usize,
    read: impl Fn(&[Operation<'_>]) -> R + Sync,
) -> Vec<R> {
    let Some(first) = ops.first() else {
        return Vec::new();
    };
    // SAFETY: these are handles.
    let stretches: Vec<_> = unsafe { addresses(ops) }.chunks(stretch).collect();
    let task = |index: usize| {
        // SAFETY: they were handles a moment ago, and their ops outlive this call.
        let ops = stretches[index]
            .iter()
            .filter_map(|&address| unsafe { Operation::from_address(address) });
        read(&ops.collect::<Vec<_>>())
    };
    map_indices(first.context(), stretches.len(), &task, &mut |_, _| {})
}

/// Calls `edit` with each module and its position, and returns the results in order. Soon after each call,
/// `afterwards` gets the same module and the result on this thread.
pub fn edit_in_parallel<'c, R: Send>(
    context: Context<'c>,
    modules: &mut [Module<'c>],
    edit: impl Fn(usize, &mut Root<'c>) -> R + Sync,
    mut afterwards: impl FnMut(usize, &mut Root<'c>, &R),
) -> Vec<R> {
    assert!(
        modules
            .iter()
            .all(|module| module.operation().context().id() == context.id())
    );
    let ops: Vec<_> = modules
        .iter()
        .map(|module| module.raw.ptr as usize)
        .collect();
    // SAFETY: the modules are separate trees that are borrowed exclusively, and each is lent to one call at a time.
    let root = |index: usize| unsafe {
        Root::from_raw(MlirOperation {
            ptr: ops[index] as _,
        })
    };
    map_indices(
        context,
        ops.len(),
        &|index| edit(index, &mut root(index)),
        &mut |index, result| {
            afterwards(index, &mut root(index), result);
        },
    )
}

/// Runs `task` for each number below `count`, on this thread and those of the pool. Between its own tasks,
/// this thread gives each new result to `afterwards`. A panic in either comes back here.
fn map_indices<R: Send>(
    context: Context<'_>,
    count: usize,
    task: &(dyn Fn(usize) -> R + Sync),
    afterwards: &mut dyn FnMut(usize, &R),
) -> Vec<R> {
    let finished = Mutex::new(Vec::new());
    let lock = || finished.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |index| {
        let outcome = panics::catch(|| task(index));
        lock().push((index, outcome));
    };
    let mut outcomes: Vec<_> = (0..count).map(|_| None).collect();
    let mut collect = || {
        let new = std::mem::take(&mut *lock());
        for (index, outcome) in new {
            outcomes[index] =
                Some(outcome.and_then(|result| {
                    panics::catch(|| afterwards(index, &result)).map(|()| result)
                }));
        }
    };

    struct Callbacks<'a> {
        work: &'a (dyn Fn(usize) + Sync),
        collect: *mut (dyn FnMut() + 'a),
    }
    let callbacks = Callbacks {
        work: &work,
        collect: &raw mut collect,
    };
    // SAFETY: `data` is the address of `callbacks`, which outlives the call below. Only this thread collects.
    let call = |data: usize, index, is_caller| unsafe {
        let callbacks = &*(data as *const Callbacks);
        (callbacks.work)(index);
        if is_caller {
            (*callbacks.collect)();
        }
    };
    // SAFETY: the context is live, and the call returns once every task has.
    unsafe {
        ffi::run_in_parallel(
            context.address(),
            count,
            call,
            &raw const callbacks as usize,
        )
    };
    collect();

    let result = |outcome: Option<Result<R, String>>| outcome.expect("each task has run");
    outcomes
        .into_iter()
        .map(|outcome| result(outcome).unwrap_or_else(|report| panic!("{report}")))
        .collect()
}

/// An error that one thread has found, for another to emit in its turn.
pub struct DeferredError<'c> {
    location: usize,
    message: String,
    context: PhantomData<&'c ()>,
}

impl<'c> DeferredError<'c> {
    pub fn new(location: Location<'c>, message: String) -> Self {
        Self {
            location: location.address(),
            message,
            context: PhantomData,
        }
    }

    pub fn emit(&self) {
        // SAFETY: the location lives for `'c`, never changes, and MLIR's diagnostics take a lock.
        unsafe { Location::from_address(self.location) }
            .expect("a location")
            .emit_error(&self.message);
    }
}
