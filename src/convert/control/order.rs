//! Puts a region's blocks in an order in which each cycle is one stretch, and all other edges go forward.
//!
//! ```text
//! a -> b, d    b -> c    c -> b, d    d          gives          a  [b  c]  d
//! ```
//!
//! The strongly connected components are sorted topologically. A component's first block heads its cycle, and the
//! rest is ordered in the same way, which finds the inner cycles.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use smallvec::SmallVec;
use spirvify_mlir::{Block, HandleMap, Region};

/// Cycles deeper than this share the loop around them, which bounds both time and nesting.
const LOOP_DEPTH: usize = 16;

/// One entry for each edge.
type Neighbours = SmallVec<usize, 2>;

pub struct Node<B> {
    pub block: B,
    /// By position, as the successors are.
    pub predecessors: Neighbours,
    pub successors: Neighbours,
    /// The position after the cycle that starts here, if one does.
    pub cycle_end: Option<usize>,
    /// The start of the innermost cycle that the block is in.
    pub cycle: Option<usize>,
}

/// The reachable blocks. A block comes after those that dominate it.
pub fn of<'c>(region: Region<'c>) -> Vec<Node<Block<'c>>> {
    // Blocks are known by their number from here on, so that the IR is read only once.
    let targets = |block: Block<'c>| {
        block
            .terminator()
            .into_iter()
            .flat_map(|op| op.successors())
            .collect()
    };
    let (blocks, targets): (Vec<_>, Vec<SmallVec<_, 2>>) =
        region.blocks().map(|block| (block, targets(block))).unzip();
    let numbers: HandleMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let successors = targets
        .iter()
        .map(|targets| targets.iter().map(|to| numbers[to]).collect())
        .collect();
    of_graph(blocks, successors)
}

/// The first block is the entry.
fn of_graph<B: Copy>(blocks: Vec<B>, successors: Vec<Neighbours>) -> Vec<Node<B>> {
    let count = blocks.len();
    let (indices, positions) = (vec![None; count], vec![0; count]);
    let mut orderer = Orderer {
        blocks,
        successors,
        indices,
        positions,
        nodes: Vec::with_capacity(count),
    };
    let reachable = orderer.reverse_post_order();
    orderer.place(&reachable, None, 0);

    // The edges still name blocks by number, and now get their positions.
    let Orderer {
        mut nodes,
        positions,
        ..
    } = orderer;
    for from in 0..nodes.len() {
        for edge in 0..nodes[from].successors.len() {
            let to = positions[nodes[from].successors[edge]];
            nodes[from].successors[edge] = to;
            nodes[to].predecessors.push(from);
        }
    }
    nodes
}

struct Orderer<B> {
    blocks: Vec<B>,
    successors: Vec<Neighbours>,
    /// Each block's node in the graph being built.
    indices: Vec<Option<NodeIndex>>,
    positions: Vec<usize>,
    nodes: Vec<Node<B>>,
}

impl<B: Copy> Orderer<B> {
    /// The edges among `blocks`.
    fn graph_of(&mut self, blocks: &[usize]) -> DiGraph<(), ()> {
        let mut graph = DiGraph::with_capacity(blocks.len(), 2 * blocks.len());
        for &block in blocks {
            self.indices[block] = Some(graph.add_node(()));
        }
        for (from, &block) in blocks.iter().enumerate() {
            let targets = self.successors[block]
                .iter()
                .filter_map(|&to| self.indices[to]);
            graph.extend_with_edges(targets.map(|to| (NodeIndex::new(from), to)));
        }
        for &block in blocks {
            self.indices[block] = None;
        }
        graph
    }

    fn reverse_post_order(&mut self) -> Vec<usize> {
        let graph = self.graph_of(&Vec::from_iter(0..self.blocks.len()));
        let mut search = DfsPostOrder::new(&graph, NodeIndex::new(0));
        let mut order: Vec<_> = std::iter::from_fn(|| search.next(&graph))
            .map(NodeIndex::index)
            .collect();
        order.reverse();
        order
    }

    /// Appends `blocks`, which are in reverse post-order and inside `cycle`.
    fn place(&mut self, blocks: &[usize], cycle: Option<usize>, depth: usize) {
        let graph = self.graph_of(blocks);
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort_unstable();
            let (first, start) = (component[0], self.nodes.len());
            let members: Neighbours = component.iter().map(|node| blocks[node.index()]).collect();
            let is_cycle = component.len() > 1 || graph.contains_edge(first, first);
            if is_cycle && depth < LOOP_DEPTH {
                self.append(members[0], Some(start), Some(start + members.len()));
                self.place(&members[1..], Some(start), depth + 1);
            } else {
                for block in members {
                    self.append(block, cycle, None);
                }
            }
        }
    }

    fn append(&mut self, block: usize, cycle: Option<usize>, cycle_end: Option<usize>) {
        self.positions[block] = self.nodes.len();
        let (block, successors) = (self.blocks[block], self.successors[block].clone());
        self.nodes.push(Node {
            block,
            predecessors: Neighbours::new(),
            successors,
            cycle_end,
            cycle,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    /// What the entry reaches without passing through `avoided`.
    fn reachable(successors: &[Neighbours], avoided: Option<usize>) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![0]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && seen.insert(block) {
                pending.extend(&successors[block]);
            }
        }
        seen
    }

    #[test]
    fn a_cycle_is_one_stretch() {
        let successors = [&[3, 1][..], &[2], &[1, 3], &[]]
            .map(Neighbours::from)
            .into();
        let nodes = of_graph(vec!['a', 'b', 'c', 'd'], successors);
        let summary: Vec<_> = nodes
            .iter()
            .map(|node| (node.block, node.cycle, node.cycle_end))
            .collect();
        assert_eq!(
            summary,
            [
                ('a', None, None),
                ('b', Some(1), Some(3)),
                ('c', Some(1), None),
                ('d', None, None)
            ]
        );
    }

    #[test]
    fn any_graph_keeps_its_edges_and_goes_back_only_inside_a_cycle() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.usize(2..40);
            let mut edges = |least| {
                (0..random.usize(least..4))
                    .map(|_| random.usize(1..count))
                    .collect()
            };
            let successors: Vec<Neighbours> = (0..count)
                .map(|block| edges(usize::from(block == 0)))
                .collect();
            let nodes = of_graph((0..count).collect(), successors.clone());

            let blocks: Vec<_> = nodes.iter().map(|node| node.block).collect();
            assert_eq!(
                BTreeSet::from_iter(blocks.clone()),
                reachable(&successors, None)
            );
            assert_eq!(blocks.len(), reachable(&successors, None).len());
            for (from, node) in nodes.iter().enumerate() {
                assert!(
                    node.successors
                        .iter()
                        .map(|&to| blocks[to])
                        .eq(successors[node.block].iter().copied())
                );
                for &to in &node.successors {
                    assert!(nodes[to].predecessors.contains(&from));
                    let holds_both = |head: &Node<_>| head.cycle_end.is_some_and(|end| from < end);
                    assert!(
                        to > from || nodes[..=to].iter().any(holds_both),
                        "{successors:?}"
                    );
                }
                // A block dominates those that cannot be reached without it, and none of them is earlier.
                let others = reachable(&successors, Some(node.block));
                assert!(
                    blocks[..from]
                        .iter()
                        .all(|earlier| others.contains(earlier)),
                    "{successors:?}"
                );
            }
        }
    }
}
