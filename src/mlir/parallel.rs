//! Editing separate parts of the IR on the context's threads.

use super::{Context, Editor};
use crate::panics;
use std::sync::Mutex;
use std::thread;

impl<'c> Editor<'c> {
    /// Runs `work` for each item. Each run may read any IR that none changes, and may change only ops
    /// and blocks that it has to itself. What it retires is destroyed soon after it ends, so its result
    /// must not point there.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        context: Context<'c>,
        items: &[T],
        work: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        let outcomes: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
        let (finished, caller) = (Mutex::new(Vec::new()), thread::current().id());
        let free =
            || std::mem::take(&mut *finished.lock().expect("not poisoned")).into_iter().for_each(Self::destroy_retired);
        context.for_each_index(items.len(), &|index| {
            let outcome = panics::catch(|| {
                let editor = Editor::default();
                let result = work(&editor, &items[index]);
                finished.lock().expect("not poisoned").push(editor);
                result
            });
            *outcomes[index].lock().expect("not poisoned") = Some(outcome);
            // The input is on the caller's heap: other threads would fight it for that heap's lock.
            if thread::current().id() == caller {
                free();
            }
        });
        free();
        let outcomes =
            outcomes.into_iter().map(|outcome| outcome.into_inner().ok().flatten().expect("each task has run"));
        outcomes.map(|outcome| outcome.unwrap_or_else(|report| panic!("{report}"))).collect()
    }
}
