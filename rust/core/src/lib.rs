//! Data types, layouts, scalar expressions and the Device trait.
