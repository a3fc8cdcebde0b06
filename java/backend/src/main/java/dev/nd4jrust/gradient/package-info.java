/** Corrects SameDiff's gradients, in the copy of a graph that it differentiates. */
package dev.nd4jrust.gradient;
