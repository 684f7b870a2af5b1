//! One quick look over a module, for what must be known before any function is lowered.

use crate::launches::Extent;
use crate::memory::{self, Usage};
use crate::mlir::{Attribute, OpName, Operation, Value};
use crate::numbers::Combiner;
use crate::target::Target;
use crate::types::{Element, MemRefType};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Survey<'c> {
    pub functions: Vec<Operation<'c>>,
    pub modules: Vec<Operation<'c>>,
    /// The module's other ops.
    pub others: Vec<Operation<'c>>,
    pub usage: Usage,
    pub has_matrices: bool,
    /// Whether a `gpu.launch` still holds its kernel.
    pub has_inline_kernels: bool,
    /// The functions that launch kernels, and all that calls connect to them.
    pub host: FxHashSet<Operation<'c>>,
    pub called: FxHashSet<Operation<'c>>,
    pub recursive_calls: FxHashSet<Operation<'c>>,
    /// The launches of this module's kernels, which the survey of the module around it found.
    pub launches: Vec<Operation<'c>>,
    launches_by_module: FxHashMap<Operation<'c>, Vec<Operation<'c>>>,
    /// For each function, its number of ops.
    sizes: Vec<usize>,
    /// Pairs of functions that must be converted together, by position.
    ties: Vec<(usize, usize)>,
    symbols: FxHashMap<Attribute<'c>, Operation<'c>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Interest {
    None,
    Call,
    Global,
    Launch,
    Atomic,
    TypeCast,
    View,
    Matrix,
    Spirv,
}

impl Interest {
    fn in_op(name: &str) -> Self {
        match name {
            "func.call" => Self::Call,
            "memref.get_global" => Self::Global,
            "gpu.launch_func" | "gpu.launch" => Self::Launch,
            "memref.atomic_rmw" | "memref.generic_atomic_rmw" => Self::Atomic,
            "memref.view" => Self::View,
            "vector.type_cast" => Self::TypeCast,
            _ if name.starts_with("gpu.subgroup_mma") => Self::Matrix,
            _ if name.starts_with("spirv.") => Self::Spirv,
            _ => Self::None,
        }
    }
}

impl<'c> Survey<'c> {
    pub fn new(module: Operation<'c>, target: &Target) -> Self {
        let _span = tracing::info_span!("survey").entered();
        let mut survey = Self::default();
        let mut interests = FxHashMap::<OpName, Interest>::default();
        let mut interest =
            |op: Operation<'c>| *interests.entry(op.op_name()).or_insert_with(|| Interest::in_op(&op.name()));
        for op in module.body(0).operations() {
            survey.symbols.extend(op.attribute("sym_name").map(|name| (name, op)));
            let has_other_dialects = |interest: &mut dyn FnMut(_) -> _| {
                let mut found = false;
                op.walk(|inner| found |= interest(inner) != Interest::Spirv);
                found
            };
            match &*op.name() {
                "func.func" | "gpu.func" => survey.functions.push(op),
                "spirv.func" if has_other_dialects(&mut interest) => survey.functions.push(op),
                "builtin.module" | "gpu.module" | "spirv.module" => survey.modules.push(op),
                _ => survey.others.push(op),
            }
        }
        let (mut calls, mut launchers, mut global_uses) = (Vec::new(), Vec::new(), Vec::new());
        for (caller, function) in survey.functions.iter().enumerate() {
            let mut size = 1;
            function.walk(|op| {
                size += 1;
                match interest(op) {
                    Interest::Call => calls.push((caller, op)),
                    Interest::Global => global_uses.push((caller, op)),
                    Interest::Launch => launchers.push((caller, op)),
                    Interest::Atomic => survey.usage.exchanged.extend(exchanged_type(op, target)),
                    Interest::TypeCast => survey.usage.splits_rows |= splits_rows(op),
                    Interest::View => survey.usage.views_bytes = true,
                    Interest::Matrix => survey.has_matrices = true,
                    Interest::None | Interest::Spirv => {}
                }
            });
            survey.sizes.push(size);
        }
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
                self.launches_by_module.entry(module).or_default().push(launch);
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

    /// The op of this module that an attribute of `user` names.
    pub fn referenced(&self, user: Operation<'c>, attribute: &str) -> Option<Operation<'c>> {
        self.symbols.get(&user.attribute(attribute)?.referenced_name()?).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Attribute<'c>> {
        self.symbols.keys().copied()
    }

    pub fn launches_of(&self, gpu_module: Operation<'c>) -> &[Operation<'c>] {
        self.launches_by_module.get(&gpu_module).map_or(&[], Vec::as_slice)
    }

    pub fn workgroup_size(&self, kernel: Operation<'c>) -> Option<[i32; 3]> {
        Extent::Workgroup.given(kernel, &self.launches)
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
