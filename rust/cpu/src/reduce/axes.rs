//! A reduction's kept or reduced axes, cut into the parts that its tiles take.

use nd4j_core::{Loops, Offsets};

use crate::tile::Tile;

/// The length and the strides of a long loop that was taken out of the others, for tiles to span.
pub(super) type Stack = (usize, Offsets);

/// Tiles cut the innermost loop and the stack. The stack turns slowest, since the other loops may lie within it.
pub(super) struct Axes<'a> {
    loops: &'a Loops,
    /// Of the innermost loop.
    pub(super) length: usize,
    pub(super) strides: &'a [isize],
    /// The length of the stack, or 1 if there is none.
    pub(super) layers: usize,
    layer_strides: &'a [isize],
    /// The most layers, and the most of the innermost loop, in a part.
    piece: Tile,
    /// How many parts the innermost loop has, and how many all the loops but the stack have.
    pieces: usize,
    per_layer: usize,
}

/// What one tile takes.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The turn of the loops at which it starts.
    pub(super) turn: usize,
    layer: usize,
    /// Its layers, and its length.
    pub(super) size: Tile,
}

impl<'a> Axes<'a> {
    /// Each part is one element, until [`Axes::cut`].
    #[inline]
    pub(super) fn new(loops: &'a Loops, stack: Option<&'a Stack>) -> Axes<'a> {
        let (layers, layer_strides) = stack.map_or((1, &[][..]), |(layers, strides)| (*layers, &strides[..]));
        let (length, strides, piece) = (loops.lengths()[0], loops.strides(0), Tile::row(1));
        Axes { loops, length, strides, layers, layer_strides, piece, pieces: length, per_layer: loops.count() }
    }

    #[inline]
    pub(super) fn cut(&mut self, length: usize, layers: usize) {
        self.piece = Tile { rows: layers, columns: length };
        self.pieces = if length == self.length { 1 } else { self.length.div_ceil(length) };
        self.per_layer = self.loops.lengths()[1..].iter().product::<usize>() * self.pieces;
    }

    /// The number of elements.
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.loops.count() * self.layers
    }

    /// The most elements in a part.
    #[inline]
    pub(super) fn most(&self) -> usize {
        self.piece.len()
    }

    /// The number of parts.
    #[inline]
    pub(super) fn steps(&self) -> usize {
        if self.layers == 1 { self.per_layer } else { self.per_layer * self.layers.div_ceil(self.piece.rows) }
    }

    #[inline]
    pub(super) fn locate(&self, step: usize) -> Part {
        let split = |number: usize, by: usize| if number < by { (0, number) } else { (number / by, number % by) };
        let (layers, step) = split(step, self.per_layer);
        let (outer, piece) = split(step, self.pieces);
        let (layer, start) = (layers * self.piece.rows, piece * self.piece.columns);
        let rows = self.piece.rows.min(self.layers - layer);
        let size = Tile { rows, columns: self.piece.columns.min(self.length - start) };
        Part { turn: outer * self.length + start, layer, size }
    }

    /// Each operand's position at the start of a part.
    #[inline]
    pub(super) fn offsets(&self, part: Part) -> Offsets {
        let mut offsets = self.loops.origin();
        self.add_offsets(part, &mut offsets);
        offsets
    }

    #[inline]
    pub(super) fn add_offsets(&self, part: Part, offsets: &mut [isize]) {
        self.loops.add_offsets(part.turn, offsets);
        for (offset, stride) in offsets.iter_mut().zip(self.layer_strides) {
            *offset += part.layer as isize * stride;
        }
    }
}
