//! Puts a region's blocks in an order in which each cycle is one stretch, and all other edges go forward.

use crate::mlir::{Block, Region};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

/// Cycles deeper than this share the loop around them, which bounds both time and nesting.
const LOOP_DEPTH: usize = 16;

pub struct Order<'c> {
    /// The reachable blocks. A block comes after those that dominate it.
    pub nodes: Vec<Node<'c>>,
    pub positions: FxHashMap<Block<'c>, usize>,
}

pub struct Node<'c> {
    pub block: Block<'c>,
    /// One entry for each edge, by position.
    pub predecessors: Vec<usize>,
    /// The position after the cycle that starts here, if one does.
    pub cycle_end: Option<usize>,
    /// The start of the innermost cycle that the block is in.
    pub cycle: Option<usize>,
}

impl<'c> Order<'c> {
    pub fn new(region: Region<'c>) -> Self {
        let mut order = Self { nodes: Vec::new(), positions: FxHashMap::default() };
        order.place(&reverse_post_order(region), None, 0);
        order.positions = order.nodes.iter().map(|node| node.block).zip(0..).collect();
        for from in 0..order.nodes.len() {
            for to in successors(order.nodes[from].block) {
                order.nodes[order.positions[&to]].predecessors.push(from);
            }
        }
        order
    }

    /// Appends `blocks`, which are in reverse post-order and inside `cycle`.
    fn place(&mut self, blocks: &[Block<'c>], cycle: Option<usize>, depth: usize) {
        let graph = graph_of(blocks);
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort_unstable();
            let (first, start) = (component[0], self.nodes.len());
            let members: Vec<_> = component.iter().map(|node| blocks[node.index()]).collect();
            let is_cycle = component.len() > 1 || graph.contains_edge(first, first);
            if !is_cycle || depth == LOOP_DEPTH {
                self.nodes.extend(members.into_iter().map(|block| Node {
                    block,
                    predecessors: Vec::new(),
                    cycle_end: None,
                    cycle,
                }));
                continue;
            }
            self.nodes.push(Node {
                block: members[0],
                predecessors: Vec::new(),
                cycle_end: Some(start + members.len()),
                cycle: Some(start),
            });
            self.place(&members[1..], Some(start), depth + 1);
        }
    }
}

fn successors(block: Block<'_>) -> impl Iterator<Item = Block<'_>> {
    block.terminator().into_iter().flat_map(|terminator| terminator.successors())
}

/// The edges among `blocks`.
fn graph_of(blocks: &[Block<'_>]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(blocks.len(), 2 * blocks.len());
    let nodes: FxHashMap<_, _> = blocks.iter().map(|&block| (block, graph.add_node(()))).collect();
    let edges = |&from| successors(from).filter_map(|to| nodes.get(&to)).map(move |&to| (from, to));
    graph.extend_with_edges(blocks.iter().flat_map(edges).map(|(from, to)| (nodes[&from], to)));
    graph
}

fn reverse_post_order(region: Region<'_>) -> Vec<Block<'_>> {
    let blocks: Vec<_> = region.blocks().collect();
    let graph = graph_of(&blocks);
    let mut search = DfsPostOrder::new(&graph, NodeIndex::new(0));
    let mut order: Vec<_> = std::iter::from_fn(|| search.next(&graph)).map(|node| blocks[node.index()]).collect();
    order.reverse();
    order
}
