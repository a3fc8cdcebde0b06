//! The numbered ("legacy") ops, which Java names by a family and a number.

/// Rows of a family's table: `number Name => formula`. Each op hands its formula to `driver`.
macro_rules! rows {
    ($signature:expr, |$call:ident| $driver:path { $($number:literal $name:ident => $formula:expr,)+ }) => {
        &[$(($number, op(stringify!($name), $signature, |$call| $driver($call, &$formula)))),+]
    };
}

mod binary;
mod random;
mod reduction;
mod transform;

use once_cell::sync::Lazy;

use crate::prelude::*;

/// Ops with their numbers.
type Rows = &'static [(usize, Op)];

/// Defines [`Family`] from the name and the rows of each.
macro_rules! families {
    ($($family:ident => $rows:path,)+) => {
        /// A table of numbered ops. The discriminants are the codes that Java sends.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Family {
            $($family,)+
        }

        impl Family {
            /// Every family, in the order of their codes.
            pub const ALL: [Family; [$(Family::$family),+].len()] = [$(Family::$family),+];

            fn rows(self) -> Rows {
                match self {
                    $(Family::$family => $rows,)+
                }
            }
        }
    };
}

families! {
    TransformSame => transform::SAME,
    TransformStrict => transform::STRICT,
    TransformFloat => transform::FLOAT,
    TransformBool => transform::BOOL,
    TransformAny => transform::ANY,
    PairwiseTransform => binary::PAIRWISE,
    PairwiseBool => binary::PAIRWISE_BOOL,
    PairwiseInt => binary::PAIRWISE_INT,
    Scalar => binary::SCALAR,
    ScalarBool => binary::SCALAR_BOOL,
    ScalarInt => binary::SCALAR_INT,
    Broadcast => binary::BROADCAST,
    BroadcastBool => binary::BROADCAST_BOOL,
    BroadcastInt => binary::BROADCAST_INT,
    ReduceSame => reduction::SAME,
    ReduceFloat => reduction::FLOAT,
    ReduceBool => reduction::BOOL,
    ReduceLong => reduction::LONG,
    Reduce3 => reduction::DISTANCES,
    IndexReduce => reduction::INDEX,
    SummaryStats => reduction::SPREAD,
    Random => random::RANDOM,
}

/// The op with this number in `family`.
pub fn numbered(family: Family, number: usize) -> Result<&'static Op> {
    static TABLES: Lazy<[Vec<Option<&Op>>; Family::ALL.len()]> = Lazy::new(|| Family::ALL.map(by_number));
    let op = TABLES[family as usize].get(number).copied().flatten();
    op.ok_or_else(|| invalid!("there is no op number {number} in the family {family:?}"))
}

/// Whether `op` is a row of one of the families that reduce.
pub(crate) fn is_numbered_reduction(op: &Op) -> bool {
    use Family::*;
    [ReduceSame, ReduceFloat, ReduceBool, ReduceLong, Reduce3, IndexReduce, SummaryStats]
        .into_iter()
        .flat_map(|family| family.rows().iter().flat_map(move |(number, _)| numbered(family, *number)))
        .any(|reduction| std::ptr::eq(reduction, op))
}

fn by_number(family: Family) -> Vec<Option<&'static Op>> {
    let mut table = Vec::new();
    for (number, op) in family.rows() {
        table.resize(table.len().max(number + 1), None);
        table[*number] = Some(op);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_found_by_its_number() {
        for family in Family::ALL {
            for (number, op) in family.rows() {
                assert_eq!(numbered(family, *number).unwrap().name, op.name, "{family:?} {number}");
            }
        }
        assert_eq!(Family::ALL.iter().map(|family| family.rows().len()).sum::<usize>(), 319);
        assert!(numbered(Family::TransformSame, 8).is_err());
        assert!(numbered(Family::Random, 17).is_err());
    }
}
