//! BLAS level 2 on band, triangular and symmetric matrices, a column at a time. On the CPU they are read in place.

use std::ops::Range;

use nd4j_core::{Device, Element, Layout, Result, View, ensure, host};
use pulp::{Arch, Simd, WithSimd};

use super::strips::{Strips, Sweep};
use super::threads::{TASK_WORK, Threads};
use crate::Real;

/// The least number of elements that is worth a task.
const PART_ELEMENTS: usize = 32 << 10;

const CACHE_LINE: usize = 64;

/// Aligning vectors of up to this many elements would cost more than it saves.
const SHORT_VECTOR: usize = 32;

/// How a matrix's columns are stored, one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Every row.
    Full,
    /// Only the rows in the triangle.
    Packed,
    /// This many rows: one for each diagonal, the highest first.
    Band(usize),
}

/// Which elements of a matrix are read, and where they lie.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    pub storage: Storage,
    pub rows: usize,
    pub columns: usize,
    /// The number of diagonals below the main one, and above it. For a triangle, one of them is 0.
    pub below: usize,
    pub above: usize,
}

/// What the stored elements stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Themselves,
    /// A triangle whose diagonal counts as ones.
    Unit,
    /// A triangle and its mirror image.
    Symmetric,
}

/// A matrix in a device's memory. The elements are dense in C or F order, and count in the order in which they lie.
pub struct Structured<'a> {
    pub device: &'static dyn Device,
    pub elements: &'a View,
    pub structure: Structure,
}

impl Structure {
    /// The stored rows of a column, and where the first of them lies.
    #[inline(always)]
    fn column(&self, column: usize) -> (Range<usize>, usize) {
        let end = self.rows.min(column.saturating_add(self.below).saturating_add(1));
        let first = column.saturating_sub(self.above);
        let start = match self.storage {
            Storage::Full => column * self.rows + first,
            Storage::Packed if self.below == 0 => column * (column + 1) / 2,
            Storage::Packed => column * (2 * self.rows + 1 - column) / 2,
            Storage::Band(stored) => column * stored + (self.above + first - column),
        };
        (first.min(end)..end, start)
    }

    /// The same for a triangle without its diagonal, and then where the diagonal's element lies.
    #[inline(always)]
    fn beside_diagonal(&self, column: usize) -> (Range<usize>, usize, usize) {
        let (rows, start) = self.column(column);
        if self.below == 0 {
            (rows.start..column, start, start + rows.len() - 1)
        } else {
            (column + 1..rows.end, start + 1, start)
        }
    }

    /// Ranges of columns with about as many elements each, and enough to be worth a task.
    fn parts(&self) -> Vec<Range<usize>> {
        const MOST_PARTS: usize = 16;
        // The middle column of a group stands for all of it, since measuring each takes as long as a small product.
        let group = self.columns.div_ceil(4 * MOST_PARTS).max(1);
        let groups = || (0..self.columns).step_by(group).map(|column| (column, group.min(self.columns - column)));
        let lengths = || groups().map(|(column, width)| (column, width * self.column(column + width / 2).0.len()));
        let total: usize = lengths().map(|(_, length)| length).sum();
        let count = 1 << (total / PART_ELEMENTS).clamp(1, MOST_PARTS).ilog2();
        let (mut parts, mut first, mut seen) = (Vec::new(), 0, 0);
        for (column, length) in lengths() {
            if parts.len() + 1 < count && seen * count >= (parts.len() + 1) * total {
                parts.push(first..column);
                first = column;
            }
            seen += length;
        }
        parts.push(first..self.columns);
        parts
    }
}

impl Structured<'_> {
    /// Stores the product of the matrix, or of its transpose, and `x` in `y`, which must hold zeros.
    #[inline]
    pub fn multiply<T: Strips>(&self, meaning: Meaning, transposed: bool, x: &[T], y: &mut [T]) -> Result {
        if x.len().max(y.len()) > SHORT_VECTOR {
            return self.long_product(meaning, transposed, x).map(|product| y.copy_from_slice(&product));
        }
        let (structure, columns) = (&self.structure, 0..self.structure.columns);
        self.read(|elements| Arch::new().dispatch(Product { structure, elements, columns, meaning, transposed, x, y }))
    }

    fn long_product<T: Strips>(&self, meaning: Meaning, transposed: bool, x: &[T]) -> Result<Vec<T>> {
        let structure = &self.structure;
        let length = if transposed { structure.columns } else { structure.rows };
        let part = |elements: &[T], columns| {
            // Vectors that straddle cache lines would double the time, so both are put at the start of one.
            let line = CACHE_LINE / size_of::<T>();
            let room = length.next_multiple_of(line);
            let mut both: Vec<T> = Vec::with_capacity(line + room + x.len());
            let start = both.as_ptr().align_offset(CACHE_LINE).min(line);
            both.resize(start + room, T::zeroed());
            both.extend_from_slice(x);
            let (y, x) = both[start..].split_at_mut(room);
            Arch::new().dispatch(Product { structure, elements, columns, meaning, transposed, x, y });
            both.truncate(start + length);
            both.drain(..start);
            both
        };
        if self.is_one_part() {
            return self.read(|elements| part(elements, 0..structure.columns));
        }
        let threads = Threads::of(self.device);
        let parts =
            self.read(|elements| threads.map(structure.parts(), TASK_WORK, |columns| part(elements, columns)))?;
        let add = |mut sums: Vec<T>, part: Vec<T>| {
            sums.iter_mut().zip(part).for_each(|(sum, term)| *sum = T::nearest((*sum).into() + term.into()));
            sums
        };
        Ok(parts.into_iter().reduce(add).unwrap_or_default())
    }

    /// Overwrites `x` with the solution of the triangular system, or of its transpose. `T` is the matrix's type.
    pub fn solve<T: Sweep<V>, V: Real>(&self, unit: bool, transposed: bool, x: &mut [V]) -> Result {
        let structure = &self.structure;
        self.read(|elements: &[T]| Arch::new().dispatch(Solution { structure, elements, unit, transposed, x }))
    }

    /// Adds `alpha · x × yᵀ` to the stored elements, for each pair of `x` and `y`.
    pub fn update<T: Strips>(&self, alpha: f64, pairs: &[[&[T]; 2]]) -> Result {
        let structure = &self.structure;
        self.write(|mut rest: &mut [T]| {
            if self.is_one_part() {
                let columns = 0..structure.columns;
                return Arch::new().dispatch(Update { structure, elements: rest, offset: 0, columns, alpha, pairs });
            }
            let mut parts = Vec::new();
            for columns in structure.parts().into_iter().rev().filter(|columns| !columns.is_empty()) {
                let offset = structure.column(columns.start).1;
                let (earlier, elements) = rest.split_at_mut(offset);
                parts.push(Update { structure, elements, offset, columns, alpha, pairs });
                rest = earlier;
            }
            parts.reverse();
            Threads::of(self.device).map(parts, TASK_WORK, |part| Arch::new().dispatch(part));
        })
    }

    fn is_one_part(&self) -> bool {
        self.elements.len() < 2 * PART_ELEMENTS
    }

    fn read<T: Element, R>(&self, work: impl FnOnce(&[T]) -> R) -> Result<R> {
        let Some(address) = self.host_address::<T>()? else { return Ok(work(&self.download()?)) };
        // SAFETY: the view has these dense elements in host memory. No work in this file writes a view while it reads.
        Ok(work(unsafe { std::slice::from_raw_parts(address as *const T, self.elements.len()) }))
    }

    fn write<T: Element>(&self, work: impl FnOnce(&mut [T])) -> Result {
        let Some(address) = self.host_address::<T>()? else {
            let mut elements = self.download()?;
            work(&mut elements);
            return self.device.upload(bytemuck::cast_slice(&elements), &self.as_vector()?);
        };
        // SAFETY: the view has these dense elements in host memory. No work in this file has another way to reach them.
        work(unsafe { std::slice::from_raw_parts_mut(address as *mut T, self.elements.len()) });
        Ok(())
    }

    /// Where the host can reach the elements, if it can and there are any.
    fn host_address<T: Element>(&self) -> Result<Option<usize>> {
        let view = self.elements;
        let is_dense = view.is_row_major() || view.is_column_major();
        ensure!(view.dtype() == T::DTYPE && is_dense, "the matrix must be dense {}", T::DTYPE);
        Ok(Some(view.address()?).filter(|_| self.device.gpu().is_none() && !view.is_empty()))
    }

    fn as_vector(&self) -> Result<View> {
        self.elements.with_layout(Layout::new(&[self.elements.len()], &[1], self.elements.offset())?)
    }

    fn download<T: Element>(&self) -> Result<Vec<T>> {
        let mut elements = host::zeroed(self.elements.len())?;
        self.device.download(&self.as_vector()?, bytemuck::cast_slice_mut(&mut elements))?;
        Ok(elements)
    }
}

/// Adds what some columns contribute to a product to `y`.
struct Product<'a, T> {
    structure: &'a Structure,
    elements: &'a [T],
    columns: Range<usize>,
    meaning: Meaning,
    transposed: bool,
    x: &'a [T],
    y: &'a mut [T],
}

impl<T: Sweep<T>> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Product { structure, elements, columns, meaning, transposed, x, y } = self;
        for column in columns {
            let (rows, start, diagonal) = match meaning {
                Meaning::Themselves => {
                    let (rows, start) = structure.column(column);
                    (rows, start, None)
                }
                Meaning::Unit | Meaning::Symmetric => {
                    let (rows, start, diagonal) = structure.beside_diagonal(column);
                    (rows, start, Some(if meaning == Meaning::Unit { 1.0 } else { elements[diagonal].into() }))
                }
            };
            let strip = &elements[start..start + rows.len()];
            let dot = if meaning == Meaning::Symmetric {
                T::sweep::<S, true, true>(simd, strip, &x[rows.clone()], x[column].into(), &mut y[rows])
            } else if transposed {
                T::sweep::<S, true, false>(simd, strip, &x[rows], 0.0, &mut [])
            } else {
                T::accumulate(simd, strip, x[column].into(), &mut y[rows]);
                0.0
            };
            if transposed || diagonal.is_some() {
                let own = diagonal.map_or(0.0, |diagonal| diagonal * x[column].into());
                y[column] = T::nearest(y[column].into() + dot + own);
            }
        }
    }
}

struct Solution<'a, T, V> {
    structure: &'a Structure,
    elements: &'a [T],
    unit: bool,
    transposed: bool,
    x: &'a mut [V],
}

impl<T: Sweep<V>, V: Real> WithSimd for Solution<'_, T, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Solution { structure, elements, unit, transposed, x } = self;
        let backwards = (structure.below == 0) != transposed;
        for step in 0..x.len() {
            let column = if backwards { x.len() - 1 - step } else { step };
            let (rows, start, diagonal) = structure.beside_diagonal(column);
            let strip = &elements[start..start + rows.len()];
            let known =
                if transposed { T::sweep::<S, true, false>(simd, strip, &x[rows.clone()], 0.0, &mut []) } else { 0.0 };
            let rest = x[column].into() - known;
            x[column] = V::nearest(if unit { rest } else { rest / elements[diagonal].into() });
            if !transposed {
                T::accumulate(simd, strip, -x[column].into(), &mut x[rows]);
            }
        }
    }
}

/// Updates some columns, whose `elements` start at `offset` in the storage.
struct Update<'a, T> {
    structure: &'a Structure,
    elements: &'a mut [T],
    offset: usize,
    columns: Range<usize>,
    alpha: f64,
    pairs: &'a [[&'a [T]; 2]],
}

impl<T: Sweep<T>> WithSimd for Update<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for column in self.columns {
            let (rows, start) = self.structure.column(column);
            let strip = &mut self.elements[start - self.offset..][..rows.len()];
            for [x, y] in self.pairs {
                T::sweep::<S, false, true>(simd, &x[rows.clone()], &[], self.alpha * y[column].into(), strip);
            }
        }
    }
}
