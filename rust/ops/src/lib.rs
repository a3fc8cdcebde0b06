//! ND4J's named and numbered ops.
