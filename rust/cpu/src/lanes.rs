//! The one-dimensional lanes along an axis, which scans and sorts treat one by one.

use nd4j_core::{Dims, Layout, Loops, Result, View, ensure};
use smallvec::SmallVec;

/// Loops over all axes but `axis` of views that must have one shape, in the first one's memory order.
pub(crate) fn across_lanes(views: &[&View], axis: usize) -> Result<Loops> {
    let shape = views[0].shape();
    views[0].length_of(axis)?;
    for view in views {
        ensure!(view.shape() == shape, "the shapes {shape:?} and {:?} must be equal", view.shape());
    }
    let layouts: SmallVec<[&Layout; 3]> = views.iter().map(|view| view.layout()).collect();
    let mut others: Dims = (0..shape.len()).rev().filter(|&other| other != axis).collect();
    Loops::sort_axes(shape, &layouts, &mut others);
    Loops::over(shape, &layouts, &others)
}
