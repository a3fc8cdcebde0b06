//! Word vectors, CTC and t-SNE.

mod ctc;
mod tsne;
mod word2vec;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[ctc::OPS, tsne::OPS, word2vec::OPS];
