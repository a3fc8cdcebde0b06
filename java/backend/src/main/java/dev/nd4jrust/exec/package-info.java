/** Turns ND4J's op objects into calls of Rust ops, and corrects those that nd4j-api builds wrongly. */
package dev.nd4jrust.exec;
