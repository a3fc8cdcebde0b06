//! The `sort` primitive: values become unsigned keys in the same order, and long lanes are radix-sorted.

use bytemuck::Pod;
use nd4j_core::expr::Compute;
use nd4j_core::{Result, View, operands};

use crate::memory::Scratch;
use crate::number::{Number, with_number};
use crate::pool::try_for_each_range;
use crate::tile::{MOST_ELEMENTS, Operand, Tile, load, store};

/// The least number of elements that is worth a thread.
const GRAIN: usize = 2 << 10;

/// Shorter lanes are sorted by comparison, since clearing the radix sort's counters would dominate.
const RADIX_FROM: usize = 512;

const DIGIT_BITS: usize = 11;

/// A compute type, with a key that sorts as it does. A key has the number's size, so they can share memory.
trait Sortable: Number {
    type Key: Pod + Ord + Into<u64> + std::ops::Not<Output = Self::Key>;

    fn key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;
}

macro_rules! sortable_float {
    ($float:ty, $key:ty) => {
        impl Sortable for $float {
            type Key = $key;

            #[inline(always)]
            fn key(self) -> $key {
                let bits = if self.is_nan() { self.abs() } else { self }.to_bits();
                if bits.leading_zeros() == 0 { !bits } else { bits | !(<$key>::MAX >> 1) }
            }

            #[inline(always)]
            fn from_key(key: $key) -> $float {
                <$float>::from_bits(if key.leading_zeros() == 0 { key & (<$key>::MAX >> 1) } else { !key })
            }
        }
    };
}

macro_rules! sortable_integer {
    ($integer:ty) => {
        impl Sortable for $integer {
            type Key = u64;

            #[inline(always)]
            fn key(self) -> u64 {
                (self ^ Self::MIN).to_u64()
            }

            #[inline(always)]
            fn from_key(key: u64) -> $integer {
                Self::from_u64(key) ^ Self::MIN
            }
        }
    };
}

sortable_float!(f32, u32);
sortable_float!(f64, u64);
sortable_integer!(i64);
sortable_integer!(u64);

/// One sort: its operands, each a row along the axis.
struct Lanes<'a> {
    length: usize,
    descending: bool,
    input: (Operand<'a>, isize),
    values: Option<(Operand<'a>, isize)>,
    indices: Option<(Operand<'a>, isize)>,
}

pub(crate) fn sort(
    input: &View,
    axis: usize,
    descending: bool,
    values: Option<&View>,
    indices: Option<&View>,
) -> Result {
    let outer = operands::sort_lanes(input, axis, values, indices)?;
    if input.is_empty() {
        return Ok(());
    }
    let output = |view| Operand::output(view, 0, view.strides()[axis]).map(|row| (row, view.strides()[axis]));
    let lanes = Lanes {
        length: input.shape()[axis],
        descending,
        input: (Operand::input(input, 0, input.strides()[axis])?, input.strides()[axis]),
        values: values.map(output).transpose()?,
        indices: indices.map(output).transpose()?,
    };
    try_for_each_range(outer.count(), GRAIN / lanes.length, |turns| {
        let offsets = turns.map(|turn| outer.offsets(turn));
        with_number!(Compute::covering([input.dtype()]), T => lanes.sort::<T>(offsets))
    })
}

impl Lanes<'_> {
    fn sort<T: Sortable>(&self, lanes: impl Iterator<Item = nd4j_core::Offsets>) -> Result {
        let (length, ranked) = (self.length, if self.indices.is_some() { self.length } else { 0 });
        let (mut values, mut spare) = (Scratch::<T>::new(length)?, Scratch::<T>::new(length)?);
        let (mut pairs, mut spare_pairs) = (Scratch::<[u64; 2]>::new(ranked)?, Scratch::<[u64; 2]>::new(ranked)?);
        let directed = |key: T::Key| if self.descending { !key } else { key };
        for offsets in lanes {
            self.read(offsets[0], &mut values);
            let Some(indices) = &self.indices else {
                let keys: &mut [T::Key] = bytemuck::cast_slice_mut(&mut values);
                keys.iter_mut().for_each(|key| *key = directed(bytemuck::cast::<_, T>(*key).key()));
                sort_by_key(keys, bytemuck::cast_slice_mut(&mut spare), |&key| key.into());
                keys.iter_mut().for_each(|key| *key = bytemuck::cast(T::from_key(directed(*key))));
                self.values.iter().for_each(|output| write(&values, output, offsets[1]));
                continue;
            };
            for (position, (pair, value)) in pairs.iter_mut().zip(values.iter()).enumerate() {
                // Adding zero turns -0 into 0, so that the two tie.
                *pair = [directed(value.plus(T::ZERO).key()).into(), position as u64];
            }
            sort_by_key(&mut pairs, &mut spare_pairs, |pair| pair[0]);
            let positions = &mut bytemuck::cast_slice_mut::<_, i64>(&mut spare_pairs)[..length];
            for ((pair, position), sorted) in pairs.iter().zip(&mut *positions).zip(spare.iter_mut()) {
                (*position, *sorted) = (pair[1] as i64, values[pair[1] as usize]);
            }
            write(positions, indices, offsets[2]);
            self.values.iter().for_each(|output| write(&spare, output, offsets[1]));
        }
        Ok(())
    }

    fn read<T: Number>(&self, offset: isize, values: &mut [T]) {
        let (input, stride) = &self.input;
        for (piece, values) in values.chunks_mut(MOST_ELEMENTS).enumerate() {
            // SAFETY: the piece lies inside the lane at `offset`, and `values` is scratch memory.
            unsafe { load(input, offset + (piece * MOST_ELEMENTS) as isize * stride, Tile::row(values.len()), values) };
        }
    }
}

fn write<T: Number>(values: &[T], (output, stride): &(Operand, isize), offset: isize) {
    for (piece, values) in values.chunks(MOST_ELEMENTS).enumerate() {
        // SAFETY: the piece lies inside the lane at `offset`, which is this task's, and `values` is scratch memory.
        unsafe { store(values, output, offset + (piece * MOST_ELEMENTS) as isize * stride, Tile::row(values.len())) };
    }
}

/// Sorts stably. The items' own order must be that of their keys and then of their positions.
fn sort_by_key<Item: Copy + Ord>(items: &mut [Item], spare: &mut [Item], key: impl Fn(&Item) -> u64) {
    if items.len() < RADIX_FROM {
        return items.sort_unstable();
    }
    let (least, greatest) =
        items.iter().map(&key).fold((u64::MAX, 0), |(low, high), key| (low.min(key), high.max(key)));
    let passes = ((u64::BITS - (greatest - least).leading_zeros()) as usize).div_ceil(DIGIT_BITS);
    let (mut from, mut to) = (items, spare);
    for pass in 0..passes {
        let digit = |item: &Item| ((key(item) - least) >> (pass * DIGIT_BITS)) as usize & ((1 << DIGIT_BITS) - 1);
        let mut next = [0usize; 1 << DIGIT_BITS];
        from.iter().for_each(|item| next[digit(item)] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for item in from.iter() {
            let place = &mut next[digit(item)];
            to[*place] = *item;
            *place += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
}
