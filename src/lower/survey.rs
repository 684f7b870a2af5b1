//! One quick look over a module, for what must be known before any function is lowered.

use crate::launches::{Extent, Launches};
use crate::memory::{self, Usage};
use crate::mlir::{Attribute, Context, Editor, Operation, Symbols, Value};
use crate::numbers::Combiner;
use crate::target::Target;
use crate::types::{Element, MemRefType};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// The functions that a thread looks through at a time.
const FUNCTIONS_AT_ONCE: usize = 64;
/// Up to this size, a function gets the memory that the batch before has freed.
const LARGE: usize = 4096;

#[derive(Default)]
pub struct Survey<'c> {
    pub functions: Vec<Operation<'c>>,
    pub modules: Vec<Operation<'c>>,
    /// The module's other ops.
    pub others: Vec<Operation<'c>>,
    /// The functions of over [`LARGE`] ops, with their number.
    pub large: FxHashMap<Operation<'c>, usize>,
    pub usage: Usage,
    pub has_matrices: bool,
    /// Whether a `gpu.launch` still holds its kernel.
    pub has_inline_kernels: bool,
    /// The functions that launch kernels, and all that calls connect to them.
    pub host: FxHashSet<Operation<'c>>,
    pub called: FxHashSet<Operation<'c>>,
    pub recursive_calls: FxHashSet<Operation<'c>>,
    /// The launches of this module's kernels, which the survey of the module around it found.
    pub launches: Launches<'c>,
    launches_by_module: FxHashMap<Operation<'c>, Launches<'c>>,
    /// For each function, its number of ops.
    sizes: Vec<usize>,
    /// Pairs of functions that must be converted together, by position.
    ties: Vec<(usize, usize)>,
    context: Option<Context<'c>>,
    symbols: OnceLock<Symbols<'c>>,
    workgroup_sizes: OnceLock<Vec<Option<[i32; 3]>>>,
}

impl<'c> Survey<'c> {
    pub fn new(editor: &Editor<'c>, module: Operation<'c>, target: &Target) -> Self {
        let _span = tracing::info_span!("survey").entered();
        let mut survey = Self { context: Some(module.context()), ..Self::default() };
        for op in module.children() {
            match &*op.name() {
                "func.func" | "gpu.func" => survey.functions.push(op),
                "spirv.func" if op.contains(|inner| !inner.name().starts_with("spirv.")) => survey.functions.push(op),
                "builtin.module" | "gpu.module" | "spirv.module" => survey.modules.push(op),
                _ => survey.others.push(op),
            }
        }
        let (mut calls, mut launchers, mut global_uses) = (Vec::new(), Vec::new(), Vec::new());
        let stretches: Vec<_> = survey.functions.chunks(FUNCTIONS_AT_ONCE).collect();
        for scan in editor.in_parallel(module.context(), &stretches, |_, functions| Scan::of(functions)) {
            for (interest, position, op) in scan.found {
                let user = survey.sizes.len() + position;
                match interest {
                    Interest::Call => calls.push((user, op)),
                    Interest::Global => global_uses.push((user, op)),
                    Interest::Launch => launchers.push((user, op)),
                    Interest::Atomic => survey.usage.exchanged.extend(exchanged_type(op, target)),
                    Interest::TypeCast => survey.usage.splits_rows |= splits_rows(op),
                    Interest::View => survey.usage.views_bytes = true,
                    Interest::Matrix => survey.has_matrices = true,
                }
            }
            survey.sizes.extend(scan.sizes);
        }
        let sized = survey.functions.iter().copied().zip(survey.sizes.iter().copied());
        survey.large = sized.filter(|&(_, size)| size > LARGE).collect();
        survey.follow_globals(&global_uses);
        survey.has_inline_kernels = launchers.iter().any(|(_, op)| op.region_count() > 0);
        survey.follow_calls(&calls, &launchers);
        survey
    }

    /// Functions that use one global must agree on its variable.
    fn follow_globals(&mut self, uses: &[(usize, Operation<'c>)]) {
        let mut first_users = FxHashMap::default();
        self.ties
            .extend(uses.iter().map(|&(user, op)| (user, *first_users.entry(op.required("name")).or_insert(user))));
    }

    /// The functions in groups of about `size` ops, with no call and no global between two groups.
    pub fn batches(&self, size: usize) -> Vec<Vec<Operation<'c>>> {
        let mut tied = UnionFind::new(self.functions.len());
        self.ties.iter().for_each(|&(first, second)| _ = tied.union(first, second));
        let (mut batches, mut batch_of) = (Vec::<(usize, Vec<_>)>::new(), vec![None; self.functions.len()]);
        for (position, group) in tied.into_labeling().into_iter().enumerate() {
            let number = *batch_of[group].get_or_insert_with(|| {
                if batches.last().is_none_or(|last| last.0 >= size) {
                    batches.push(<_>::default());
                }
                batches.len() - 1
            });
            batches[number].0 += self.sizes[position];
            batches[number].1.push(self.functions[position]);
        }
        batches.into_iter().map(|batch| batch.1).collect()
    }

    /// Each entry has the position of the function that the op is in.
    fn follow_calls(&mut self, calls: &[(usize, Operation<'c>)], launchers: &[(usize, Operation<'c>)]) {
        if calls.is_empty() && launchers.is_empty() {
            return;
        }
        let positions: FxHashMap<_, _> = self.functions.iter().copied().zip(0_usize..).collect();
        let edge = |&(caller, call): &(usize, Operation<'c>)| {
            Some((caller, *positions.get(&self.referenced(call, "callee")?)?, call))
        };
        let edges: Vec<_> = calls.iter().filter_map(edge).collect();

        let mut connected = UnionFind::new(self.functions.len());
        for &(caller, callee, _) in &edges {
            connected.union(caller, callee);
            self.ties.push((caller, callee));
            self.called.insert(self.functions[callee]);
        }
        let hosts: FxHashSet<_> = launchers.iter().map(|&(launcher, _)| connected.find_mut(launcher)).collect();
        self.host = positions
            .iter()
            .filter(|&(_, &position)| hosts.contains(&connected.find_mut(position)))
            .map(|(&op, _)| op)
            .collect();
        for &(_, launch) in launchers {
            if let Some(module) = self.referenced(launch, "kernel") {
                self.launches_by_module.entry(module).or_default().add(launch);
            }
        }

        let graph =
            DiGraph::<(), ()>::from_edges(edges.iter().map(|&(caller, callee, _)| (caller as u32, callee as u32)));
        let numbered = kosaraju_scc(&graph).into_iter().enumerate();
        let cycles: FxHashMap<_, _> =
            numbered.flat_map(|(cycle, nodes)| nodes.into_iter().map(move |node| (node, cycle))).collect();
        let is_recursive =
            |edge: &&(usize, usize, _)| cycles[&NodeIndex::new(edge.0)] == cycles[&NodeIndex::new(edge.1)];
        self.recursive_calls = edges.iter().filter(is_recursive).map(|edge| edge.2).collect();
    }

    /// Many modules never need them. By then the module's block may be changing, so it is not read.
    pub fn symbols(&self) -> &Symbols<'c> {
        let ops = [&self.functions, &self.modules, &self.others].into_iter().flatten().copied();
        self.symbols.get_or_init(|| Symbols::among(self.context.expect("set by `new`"), ops))
    }

    /// The op of this module that an attribute of `user` names.
    pub fn referenced(&self, user: Operation<'c>, attribute: &str) -> Option<Operation<'c>> {
        self.symbols().find(user.attribute(attribute)?)
    }

    pub fn launches_of(&self, gpu_module: Operation<'c>) -> Launches<'c> {
        self.launches_by_module.get(&gpu_module).cloned().unwrap_or_default()
    }

    pub fn workgroup_size(&self, kernel: Operation<'c>) -> Option<[i32; 3]> {
        Extent::Workgroup.of(kernel, &self.launches)
    }

    /// Each size that one of the module's kernels has, once.
    pub fn workgroup_sizes(&self) -> &[Option<[i32; 3]>] {
        self.workgroup_sizes.get_or_init(|| {
            let kernels = self.functions.iter().filter(|function| function.is_kernel());
            BTreeSet::from_iter(kernels.map(|&kernel| self.workgroup_size(kernel))).into_iter().collect()
        })
    }
}

#[derive(Clone, Copy)]
enum Interest {
    Call,
    Global,
    Launch,
    Atomic,
    TypeCast,
    View,
    Matrix,
}

impl Interest {
    fn in_op(name: &str) -> Option<Self> {
        Some(match name {
            "func.call" => Self::Call,
            "memref.get_global" => Self::Global,
            "gpu.launch_func" | "gpu.launch" => Self::Launch,
            "memref.atomic_rmw" | "memref.generic_atomic_rmw" => Self::Atomic,
            "memref.view" => Self::View,
            "vector.type_cast" => Self::TypeCast,
            _ if name.starts_with("gpu.subgroup_mma") => Self::Matrix,
            _ => return None,
        })
    }
}

/// What one thread finds in a stretch of functions.
#[derive(Default)]
struct Scan<'c> {
    sizes: Vec<usize>,
    /// With the position of the op's function in the stretch.
    found: Vec<(Interest, usize, Operation<'c>)>,
}

impl<'c> Scan<'c> {
    fn of(functions: &[Operation<'c>]) -> Self {
        let (mut scan, mut interests) = (Self::default(), FxHashMap::default());
        for (position, function) in functions.iter().enumerate() {
            let mut size = 1;
            function.walk(|op| {
                size += 1;
                if let Some(interest) = *interests.entry(op.op_name()).or_insert_with(|| Interest::in_op(&op.name())) {
                    scan.found.push((interest, position, op));
                }
            });
            scan.sizes.push(size);
        }
        scan
    }
}

fn splits_rows(type_cast: Operation<'_>) -> bool {
    let row = |value: Value| MemRefType::from_type(value.ty()).ok().flatten().map_or(1, |ty| ty.element.row_length());
    ![1, row(type_cast.result(0))].contains(&row(type_cast.operand(0)))
}

/// The type of an atomic update that the target has no instruction for.
fn exchanged_type(op: Operation<'_>, target: &Target) -> Option<Element> {
    let element = Element::of(op.result(0).ty()).ok()??;
    let kind = op.attribute("kind").and_then(Attribute::as_integer);
    (!kind.is_some_and(|kind| memory::has_instruction(Combiner::from_atomic_kind(kind), element, target)))
        .then_some(element)
}
