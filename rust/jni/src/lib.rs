//! The JNI exports.
