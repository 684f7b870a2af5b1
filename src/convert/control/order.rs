//! Puts a region's blocks in an order in which each cycle is one stretch, and all other edges go forward.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use smallvec::SmallVec;
use spirvify_mlir::{Block, HandleMap, Region};

/// Cycles deeper than this share the loop around them, which bounds both time and nesting.
const LOOP_DEPTH: usize = 16;

/// One entry for each edge.
type Neighbours = SmallVec<usize, 2>;

pub struct Node<'c> {
    pub block: Block<'c>,
    /// By position, as the successors are.
    pub predecessors: Neighbours,
    pub successors: Neighbours,
    /// The position after the cycle that starts here, if one does.
    pub cycle_end: Option<usize>,
    /// The start of the innermost cycle that the block is in.
    pub cycle: Option<usize>,
}

/// The reachable blocks. A block comes after those that dominate it.
pub fn of(region: Region<'_>) -> Vec<Node<'_>> {
    let mut orderer = Orderer::new(region);
    let reachable = orderer.reverse_post_order();
    orderer.place(&reachable, None, 0);
    let Orderer { mut nodes, positions, .. } = orderer;
    for from in 0..nodes.len() {
        nodes[from].successors.iter_mut().for_each(|to| *to = positions[*to]);
        nodes[from].successors.clone().into_iter().for_each(|to| nodes[to].predecessors.push(from));
    }
    nodes
}

/// Knows blocks by their number in the region, so that it reads the IR only once.
struct Orderer<'c> {
    blocks: Vec<Block<'c>>,
    successors: Vec<Neighbours>,
    /// Each block's node in the graph being built.
    indices: Vec<Option<NodeIndex>>,
    positions: Vec<usize>,
    nodes: Vec<Node<'c>>,
}

impl<'c> Orderer<'c> {
    fn new(region: Region<'c>) -> Self {
        let targets = |block: Block<'c>| block.terminator().into_iter().flat_map(|op| op.successors()).collect();
        let (blocks, targets): (Vec<_>, Vec<SmallVec<_, 2>>) =
            region.blocks().map(|block| (block, targets(block))).unzip();
        let numbers: HandleMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors = targets.iter().map(|targets| targets.iter().map(|to| numbers[to]).collect()).collect();
        let count = blocks.len();
        Self {
            blocks,
            successors,
            indices: vec![None; count],
            positions: vec![0; count],
            nodes: Vec::with_capacity(count),
        }
    }

    /// The edges among `blocks`.
    fn graph_of(&mut self, blocks: &[usize]) -> DiGraph<(), ()> {
        let mut graph = DiGraph::with_capacity(blocks.len(), 2 * blocks.len());
        blocks.iter().for_each(|&block| self.indices[block] = Some(graph.add_node(())));
        for (from, &block) in blocks.iter().enumerate() {
            let targets = self.successors[block].iter().filter_map(|&to| self.indices[to]);
            graph.extend_with_edges(targets.map(|to| (NodeIndex::new(from), to)));
        }
        blocks.iter().for_each(|&block| self.indices[block] = None);
        graph
    }

    fn reverse_post_order(&mut self) -> Vec<usize> {
        let graph = self.graph_of(&Vec::from_iter(0..self.blocks.len()));
        let mut search = DfsPostOrder::new(&graph, NodeIndex::new(0));
        let mut order: Vec<_> = std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index).collect();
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
                members.into_iter().for_each(|block| self.append(block, cycle, None));
            }
        }
    }

    fn append(&mut self, block: usize, cycle: Option<usize>, cycle_end: Option<usize>) {
        self.positions[block] = self.nodes.len();
        let (block, successors) = (self.blocks[block], self.successors[block].clone());
        self.nodes.push(Node { block, predecessors: Neighbours::new(), successors, cycle_end, cycle });
    }
}
