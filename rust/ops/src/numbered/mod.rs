//! The numbered ("legacy") ops, which Java names by a family and a number.

use crate::prelude::*;

/// A table of numbered ops. The discriminants are the codes that Java sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    TransformSame,
    TransformStrict,
    TransformFloat,
    TransformBool,
    TransformAny,
    PairwiseTransform,
    PairwiseBool,
    PairwiseInt,
    Scalar,
    ScalarBool,
    ScalarInt,
    Broadcast,
    BroadcastBool,
    BroadcastInt,
    ReduceSame,
    ReduceFloat,
    ReduceBool,
    ReduceLong,
    Reduce3,
    IndexReduce,
    SummaryStats,
    Random,
}

impl Family {
    /// Every family, in the order of their codes.
    pub const ALL: [Family; 22] = {
        use Family::*;
        [
            TransformSame,
            TransformStrict,
            TransformFloat,
            TransformBool,
            TransformAny,
            PairwiseTransform,
            PairwiseBool,
            PairwiseInt,
            Scalar,
            ScalarBool,
            ScalarInt,
            Broadcast,
            BroadcastBool,
            BroadcastInt,
            ReduceSame,
            ReduceFloat,
            ReduceBool,
            ReduceLong,
            Reduce3,
            IndexReduce,
            SummaryStats,
            Random,
        ]
    };
}

/// The op with this number in `family`.
pub fn numbered(family: Family, number: usize) -> Result<&'static Op> {
    bail!("there is no op number {number} in the family {family:?}")
}
