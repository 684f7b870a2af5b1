//! One quick look over a module, for what must be known before any function is lowered. The summary holds no
//! handles, so all threads can read it.

use crate::analysis::launches::{Extent, Launches};
use crate::analysis::types::FromMlir;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_emulate::memory::{Usage, has_instruction};
use spirvify_emulate::numbers::Combiner;
use spirvify_mlir::{Attribute, Id, Operation, Value, read_in_parallel};
use spirvify_target::Target;
use spirvify_types::{Element, MemRefType};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// The functions that a thread looks through at a time.
const FUNCTIONS_AT_ONCE: usize = 64;
/// Up to this many ops, a function gets the memory that the batch before has freed.
const LARGE: usize = 4096;

/// An op directly in the module.
pub struct Member {
    pub id: Id,
    pub role: Role,
    name: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Function { ops: usize, has_body: bool },
    Module,
    Other,
}

#[derive(Default)]
pub struct ModuleSummary {
    pub members: Vec<Member>,
    /// The functions of over [`LARGE`] ops, with their number.
    pub large: FxHashMap<Id, usize>,
    pub usage: Usage,
    pub has_matrices: bool,
    /// Whether a `gpu.launch` still holds its kernel.
    pub has_inline_kernels: bool,
    /// The functions that launch kernels, and all that calls connect to them.
    pub host: FxHashSet<Id>,
    pub called: FxHashSet<Id>,
    pub recursive_calls: FxHashSet<Id>,
    /// Each size that one of the module's kernels has, once.
    pub workgroup_sizes: Vec<Option<[i32; 3]>>,
    /// Those of this module's kernels.
    launches: Launches,
    /// Pairs of members that must be converted together, by position.
    ties: Vec<(usize, usize)>,
    /// The position of each member, by its name. Many modules never need it.
    positions: OnceLock<FxHashMap<Id, usize>>,
}

/// A division of a module's members into groups that share nothing.
pub struct Batches {
    pub count: usize,
    /// For each member, the number of its batch, if it is in one.
    pub of_member: Vec<Option<usize>>,
}

impl ModuleSummary {
    /// `launches` are those that the module around this one has.
    pub fn new(module: Operation<'_>, target: &Target, launches: Launches) -> Self {
        let _span = tracing::info_span!("summary").entered();
        let mut summary = Self {
            launches,
            ..Self::default()
        };

        // Sort the members. What is inside the functions is filled in below.
        let (mut functions, mut positions) = (Vec::new(), Vec::new());
        for op in module.children() {
            let role = role_of(op);
            let is_function = matches!(role, Role::Function { .. });
            if is_function {
                functions.push(op);
                positions.push(summary.members.len());
            }
            let name = if is_function {
                None
            } else {
                op.attribute("sym_name").map(Attribute::id)
            };
            summary.members.push(Member {
                id: op.id(),
                role,
                name,
            });
        }

        // Look through the functions on all threads, and merge what they find.
        let launches = &summary.launches;
        let scans = read_in_parallel(&functions, FUNCTIONS_AT_ONCE, |stretch| {
            Scan::of(stretch, target, launches)
        });
        let (mut references, mut sizes) = (Vec::new(), BTreeSet::new());
        for (scan, positions) in scans.into_iter().zip(positions.chunks(FUNCTIONS_AT_ONCE)) {
            for (member, &position) in scan.functions.into_iter().zip(positions) {
                if let Role::Function { ops, .. } = member.role
                    && ops > LARGE
                {
                    summary.large.insert(member.id, ops);
                }
                summary.members[position] = member;
            }
            references.extend(
                scan.references
                    .into_iter()
                    .map(|(user, reference)| (positions[user], reference)),
            );
            sizes.extend(scan.workgroup_sizes);
            summary.usage.views_bytes |= scan.usage.views_bytes;
            summary.usage.splits_rows |= scan.usage.splits_rows;
            summary.usage.exchanged.extend(scan.usage.exchanged);
            summary.has_matrices |= scan.has_matrices;
            summary.has_inline_kernels |= scan.has_inline_kernels;
        }
        summary.workgroup_sizes = sizes.into_iter().collect();
        if !references.is_empty() {
            summary.follow(&references);
        }
        summary
    }

    /// Each reference comes with the position of the function that has it.
    fn follow(&mut self, references: &[(usize, Reference)]) {
        let (mut calls, mut launchers) = (Vec::new(), Vec::new());
        for &(user, reference) in references {
            match reference {
                Reference::Launch => launchers.push(user),
                // Functions that use one global must agree on its variable.
                Reference::Global(name) => self
                    .ties
                    .extend(self.position_of(name).map(|global| (user, global))),
                Reference::Call { callee, op } => {
                    calls.extend(self.position_of(callee).map(|callee| (user, callee, op)))
                }
            }
        }

        // Host code is all that calls connect to a launch, in either direction.
        let mut connected = UnionFind::new(self.members.len());
        for &(caller, callee, _) in &calls {
            connected.union(caller, callee);
            self.ties.push((caller, callee));
            self.called.insert(self.members[callee].id);
        }
        let hosts: FxHashSet<_> = launchers
            .into_iter()
            .map(|launcher| connected.find_mut(launcher))
            .collect();
        for (position, member) in self.members.iter().enumerate() {
            if hosts.contains(&connected.find_mut(position)) {
                self.host.insert(member.id);
            }
        }

        // A call is recursive if both its ends are in one strongly connected component.
        let graph = DiGraph::<(), ()>::from_edges(
            calls
                .iter()
                .map(|&(caller, callee, _)| (caller as u32, callee as u32)),
        );
        let mut component_of = vec![0; graph.node_count()];
        for (component, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
            for node in nodes {
                component_of[node.index()] = component;
            }
        }
        calls.retain(|&(caller, callee, _)| component_of[caller] == component_of[callee]);
        self.recursive_calls = calls.into_iter().map(|(.., op)| op).collect();
    }

    /// `name` is that of a string attribute.
    pub fn position_of(&self, name: Id) -> Option<usize> {
        let named = || {
            self.members
                .iter()
                .enumerate()
                .filter_map(|(position, it)| Some((it.name?, position)))
                .collect()
        };
        self.positions.get_or_init(named).get(&name).copied()
    }

    pub fn has_functions(&self) -> bool {
        self.members
            .iter()
            .any(|member| matches!(member.role, Role::Function { .. }))
    }

    /// The functions that `is_wanted` in groups of about `size` ops, each with the globals that it uses.
    /// There is no call and no global between two groups.
    pub fn batches(&self, size: usize, is_wanted: impl Fn(&Member) -> bool) -> Batches {
        let mut tied = UnionFind::new(self.members.len());
        for &(first, second) in &self.ties {
            tied.union(first, second);
        }
        let groups = tied.into_labeling();

        // A group that is new joins the latest batch, unless that is full.
        let (mut sizes, mut batch_of_group) = (Vec::new(), vec![None; groups.len()]);
        for (member, &group) in self.members.iter().zip(&groups) {
            let Role::Function { ops, .. } = member.role else {
                continue;
            };
            let number = *batch_of_group[group].get_or_insert_with(|| {
                if sizes.last().is_none_or(|&last| last >= size) {
                    sizes.push(0);
                }
                sizes.len() - 1
            });
            sizes[number] += ops;
        }
        let batch_of =
            |(member, group): (&Member, usize)| batch_of_group[group].filter(|_| is_wanted(member));
        Batches {
            count: sizes.len(),
            of_member: self.members.iter().zip(groups).map(batch_of).collect(),
        }
    }

    pub fn workgroup_size(&self, kernel: Operation<'_>) -> Option<[i32; 3]> {
        Extent::Workgroup.of(kernel, &self.launches)
    }
}

fn role_of(op: Operation<'_>) -> Role {
    const FUNCTION: Role = Role::Function {
        ops: 0,
        has_body: false,
    };
    match &*op.name() {
        "func.func" | "gpu.func" => FUNCTION,
        "spirv.func" if op.contains(|inner| !inner.name().starts_with("spirv.")) => FUNCTION,
        "builtin.module" | "gpu.module" | "spirv.module" => Role::Module,
        _ => Role::Other,
    }
}

/// What leads out of a function. Members are given by name.
#[derive(Clone, Copy)]
enum Reference {
    Call { callee: Id, op: Id },
    Global(Id),
    Launch,
}

/// The kinds of op that a summary takes note of.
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
struct Scan {
    functions: Vec<Member>,
    /// With the position of the function in the stretch.
    references: Vec<(usize, Reference)>,
    workgroup_sizes: Vec<Option<[i32; 3]>>,
    usage: Usage,
    has_matrices: bool,
    has_inline_kernels: bool,
}

impl Scan {
    fn of(functions: &[Operation<'_>], target: &Target, launches: &Launches) -> Self {
        let (mut scan, mut interests) = (Self::default(), FxHashMap::default());
        for &function in functions {
            let mut ops = 1;
            function.walk(|op| {
                ops += 1;
                if let Some(interest) = *interests
                    .entry(op.op_name())
                    .or_insert_with(|| Interest::in_op(&op.name()))
                {
                    scan.note(interest, op, target);
                }
            });
            if function.is_kernel() {
                scan.workgroup_sizes
                    .push(Extent::Workgroup.of(function, launches));
            }
            let (role, name) = (
                Role::Function {
                    ops,
                    has_body: function.has_body(),
                },
                function.attribute("sym_name"),
            );
            scan.functions.push(Member {
                id: function.id(),
                role,
                name: name.map(Attribute::id),
            });
        }
        scan
    }

    fn note(&mut self, interest: Interest, op: Operation<'_>, target: &Target) {
        let user = self.functions.len();
        let name = |attribute| {
            op.required(attribute)
                .referenced_name()
                .expect("a symbol")
                .id()
        };
        match interest {
            Interest::Call => self.references.push((
                user,
                Reference::Call {
                    callee: name("callee"),
                    op: op.id(),
                },
            )),
            Interest::Global => self
                .references
                .push((user, Reference::Global(name("name")))),
            Interest::Launch => {
                self.references.push((user, Reference::Launch));
                self.has_inline_kernels |= op.region_count() > 0;
            }
            Interest::Atomic => self.usage.exchanged.extend(exchanged_type(op, target)),
            Interest::TypeCast => self.usage.splits_rows |= splits_rows(op),
            Interest::View => self.usage.views_bytes = true,
            Interest::Matrix => self.has_matrices = true,
        }
    }
}

fn splits_rows(type_cast: Operation<'_>) -> bool {
    let row = |value: Value| {
        MemRefType::from_type(value.ty())
            .ok()
            .flatten()
            .map_or(1, |ty| ty.element.row_length())
    };
    ![1, row(type_cast.result(0))].contains(&row(type_cast.operand(0)))
}

/// The type of an atomic update that the target has no instruction for.
fn exchanged_type(op: Operation<'_>, target: &Target) -> Option<Element> {
    let element = Element::from_type(op.result(0).ty()).ok()??;
    let kind = op.attribute("kind").and_then(Attribute::as_integer);
    let is_native =
        kind.is_some_and(|kind| has_instruction(Combiner::from_atomic_kind(kind), element, target));
    (!is_native).then_some(element)
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify_mlir::OwnedContext;

    const MODULE: &str = "
        memref.global @counter : memref<i32>
        func.func @reads() { %0 = memref.get_global @counter : memref<i32> return }
        func.func @alone() { return }
        func.func @writes() { %0 = memref.get_global @counter : memref<i32> call @ping() : () -> () return }
        func.func @ping() { call @pong() : () -> () return }
        func.func @pong() { call @ping() : () -> () return }
        memref.global @unused : memref<i32>
        func.func @last() { return }";

    fn summary() -> ModuleSummary {
        let context = OwnedContext::default();
        let module = context.parse("test.mlir", MODULE.as_bytes()).unwrap();
        ModuleSummary::new(module.operation(), &Target::default(), Launches::default())
    }

    #[test]
    fn calls_and_globals_never_cross_batches() {
        let small = summary().batches(1, |_| true);
        assert_eq!(
            small.of_member,
            [
                Some(0),
                Some(0),
                Some(1),
                Some(0),
                Some(0),
                Some(0),
                None,
                Some(2)
            ]
        );
        assert_eq!(
            (small.count, summary().batches(1000, |_| true).count),
            (3, 1)
        );
    }

    #[test]
    fn a_call_into_a_cycle_is_not_recursive() {
        let summary = summary();
        assert_eq!(
            (summary.called.len(), summary.recursive_calls.len()),
            (2, 2)
        );
    }
}
