//! Placing scratch blocks in one piece of memory, where those that are never alive together may overlap.

use std::collections::BTreeMap;

use crate::step::{Block, Step};

/// A cache line, and more than any GPU kernel's widest load.
const ALIGNMENT: usize = 64;

/// Where each scratch block that is used starts, and the bytes that all need.
pub(crate) struct Arena {
    pub(crate) starts: Vec<usize>,
    pub(crate) bytes: usize,
}

impl Arena {
    /// Gives each block the lowest gap that is free from its first step to its last.
    pub(crate) fn new(blocks: &[Block], steps: &[Step]) -> Arena {
        let mut last_use = vec![0; blocks.len()];
        for (position, step) in steps.iter().enumerate() {
            step.operands().for_each(|operand| last_use[operand.block] = position);
        }
        let mut arena = Arena { starts: vec![0; blocks.len()], bytes: 0 };
        let mut placed = vec![false; blocks.len()];
        // The end and the block of each range in use, by its start.
        let mut alive: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
        for (position, step) in steps.iter().enumerate() {
            for block in step.operands().map(|operand| operand.block) {
                let (Block::Scratch(bytes), false) = (&blocks[block], placed[block]) else { continue };
                let bytes = bytes.next_multiple_of(ALIGNMENT);
                let mut start = 0;
                for (&taken, &(end, _)) in &alive {
                    if taken - start >= bytes {
                        break;
                    }
                    start = end;
                }
                alive.insert(start, (start + bytes, block));
                (arena.starts[block], placed[block]) = (start, true);
                arena.bytes = arena.bytes.max(start + bytes);
            }
            alive.retain(|_, &mut (_, block)| last_use[block] > position);
        }
        arena
    }
}
