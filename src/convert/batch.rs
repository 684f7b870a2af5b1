//! Converts one batch of functions, in two edits: one lowers them to the typed IR, and the next emits that.
//! In between, large sources are freed, so that the new ops take their memory. Fresh pages would cost as much
//! as making the ops.

use super::context::BatchContext;
use super::diagnostics::too_large;
use super::emit::{BuiltFunction, Emitter};
use super::instance::Instance;
use super::kernel;
use super::lowering::{Handlers, Lowering};
use super::options::Options;
use super::plan::{Destination, Plan};
use super::types::Foreign;
use rustc_hash::FxHashMap;
use spirvify_emulate::numbers::soft_f64;
use spirvify_ir::{Builder, Module};
use spirvify_mlir::{
    Attribute, Block, Context, DeferredError, Editor, InsertionPoint, Operation, Root,
};
use spirvify_target::{Result, limits, refuse};
use std::sync::atomic::Ordering;

#[derive(Default)]
pub struct Outcome<'c> {
    pub errors: Vec<DeferredError<'c>>,
    /// What it counts towards the module's limit on instructions.
    pub size: usize,
}

/// The blocks, after that of its members, in which a batch's results wait.
pub struct ResultBlocks<'c> {
    /// Empty if each function has gone before its source.
    pub functions: Block<'c>,
    pub globals: Block<'c>,
    pub routines: Block<'c>,
}

impl<'c> ResultBlocks<'c> {
    /// `None` for a batch that has failed.
    pub fn of(batch: Operation<'c>) -> Option<Self> {
        let mut blocks = batch.region(0).blocks().skip(1);
        Some(Self {
            functions: blocks.next()?,
            globals: blocks.next()?,
            routines: blocks.next()?,
        })
    }

    fn add_to(editor: &Editor<'c>, batch: Operation<'c>) -> Self {
        let [functions, globals, routines] = [(); 3].map(|()| editor.append_block(batch.region(0)));
        Self {
            functions,
            globals,
            routines,
        }
    }
}

/// What passes from the first edit to the second.
struct LoweredBatch<'c> {
    functions: Vec<BuiltFunction<'c>>,
    foreign: Foreign<'c>,
    errors: Vec<DeferredError<'c>>,
}

pub fn convert<'c>(
    batch: &mut Root<'c>,
    plan: &Plan,
    number: usize,
    options: &Options,
) -> Outcome<'c> {
    if plan.size.load(Ordering::Relaxed) > limits::INSTRUCTIONS {
        return Outcome {
            size: limits::INSTRUCTIONS + 1,
            ..Outcome::default()
        };
    }
    let context = batch.context();
    let is_input_name = |name: &str| {
        plan.summary
            .position_of(Attribute::string(context, name).id())
            .is_some()
    };
    let module = Module::for_batch(plan.target.clone(), is_input_name, number);

    let lowered = batch.edit(|editor, batch| {
        lower(
            BatchContext::new(editor, options, plan, batch, &module),
            context,
        )
    });
    plan.size.fetch_add(module.size(), Ordering::Relaxed);
    if lowered.errors.is_empty() && module.size() <= limits::INSTRUCTIONS {
        batch.edit(|editor, batch| {
            emit(
                editor,
                plan,
                batch,
                &module,
                lowered.functions,
                &lowered.foreign,
            )
        });
    }
    Outcome {
        errors: lowered.errors,
        size: module.size(),
    }
}

/// Their memory then serves the next batch.
pub fn free_sources(batch: &mut Root<'_>, plan: &Plan) {
    if !plan.consumes_source() {
        return;
    }
    batch.edit(|editor, batch| {
        // A source that is a `spirv.func` looks like a result, and waits for the end of the pass.
        let result = batch.context().op_name("spirv.func");
        for op in batch
            .body(0)
            .operations()
            .filter(|op| op.op_name() != result && op.region_count() > 0)
        {
            editor.retire_body(op);
        }
    });
}

fn lower<'c>(batch: BatchContext<'_, '_>, context: Context<'c>) -> LoweredBatch<'c> {
    let _span = tracing::debug_span!("lower").entered();
    let handlers = Handlers::default();
    let sources: Vec<_> = batch
        .container
        .children()
        .filter(|op| op.region_count() > 0)
        .collect();
    let mut functions = Vec::with_capacity(sources.len());
    for &source in &sources {
        let as_written = batch
            .is_needed_as_written(source)
            .then(|| Instance::as_written(source));
        for instance in as_written
            .into_iter()
            .chain(std::iter::from_fn(|| batch.instances.next_pending()))
        {
            if batch.module.size() <= limits::INSTRUCTIONS {
                functions.extend(lower_function(&batch, &handlers, &instance, context));
            }
        }
    }
    if batch.diagnostics.is_empty() {
        soft_f64::lower(batch.module, functions.iter_mut().map(|it| &mut it.code));
    }
    if batch.plan.consumes_source() {
        for source in sources
            .into_iter()
            .filter(|source| batch.summary.large.contains_key(&source.id()))
        {
            batch.editor.retire_body(source);
        }
    }
    LoweredBatch {
        functions,
        foreign: batch.types.foreign().adopted_by(context),
        errors: batch.diagnostics.deferred(context),
    }
}

/// `None` after an error.
fn lower_function<'s, 'c>(
    batch: &BatchContext<'_, 's>,
    handlers: &Handlers<'s>,
    instance: &Instance<'s>,
    context: Context<'c>,
) -> Option<BuiltFunction<'c>> {
    let (source, b) = (instance.function, Builder::new(batch.module));
    let lowering = Lowering::new(batch, handlers, &b, source);
    // Each time a table grew, glibc would sort more of the scraps that the parser freed, at a cache miss each.
    if let Some(&ops) = batch.summary.large.get(&source.id()) {
        b.reserve(2 * ops);
        lowering.origins.borrow_mut().reserve(ops);
    }
    let lowered = match b.within_limit(|| lowering.function(instance)) {
        Ok(lowered) => lowered.and_then(|lowered| check_variables(&b).map(|()| lowered)),
        Err(origin) => {
            batch
                .diagnostics
                .report(lowering.origins.borrow()[origin as usize].op, too_large());
            return None;
        }
    };
    let Some((result, decorated)) = batch.diagnostics.check(source, lowered) else {
        // The signature has failed, but the body may have more to report.
        if lowering.origins.borrow().len() == 1 {
            _ = b.within_limit(|| lowering.look_for_blockers(source));
        }
        return None;
    };
    let decoration_of = |parameter| {
        decorated
            .iter()
            .find(|(it, _)| *it == parameter)
            .map(|&(_, decoration)| decoration)
    };
    let decorations = if decorated.is_empty() {
        Vec::new()
    } else {
        b.parameters().into_iter().map(decoration_of).collect()
    };
    let locations = lowering
        .origins
        .take()
        .into_iter()
        .map(|origin| origin.location)
        .collect();
    Some(BuiltFunction {
        source: source.id(),
        symbol: instance.symbol,
        has_body: source.has_body(),
        result,
        decorations,
        workgroup_size: kernel::implied_workgroup_size(source, batch.summary),
        locations: batch.editor.save_locations(context, locations),
        code: b.finish(),
    })
}

fn check_variables(b: &Builder) -> Result<()> {
    if b.size() > limits::LOCAL_VARIABLES && b.function().variable_count() > limits::LOCAL_VARIABLES
    {
        refuse!(
            "it needs over {} variables; carry fewer lanes through loops and branches",
            limits::LOCAL_VARIABLES
        );
    }
    Ok(())
}

fn emit<'s>(
    editor: &Editor<'s>,
    plan: &Plan,
    batch: Operation<'s>,
    module: &Module<'_>,
    functions: Vec<BuiltFunction<'_>>,
    foreign: &Foreign<'_>,
) {
    let _span = tracing::debug_span!("emit").entered();
    let sources: FxHashMap<_, _> = batch.children().map(|op| (op.id(), op)).collect();
    let results = ResultBlocks::add_to(editor, batch);
    let mut emitter = Emitter::new(editor, module, batch.context(), foreign);
    for function in functions {
        let source = sources[&function.source];
        let at = match plan.destination {
            Destination::InPlace => InsertionPoint::Before(source),
            Destination::Module(_) => InsertionPoint::EndOf(results.functions),
        };
        emitter.function(&function, source, at);
    }
    emitter.routines(batch.location(), InsertionPoint::EndOf(results.routines));
    emitter.globals(batch.location(), InsertionPoint::EndOf(results.globals));
}
