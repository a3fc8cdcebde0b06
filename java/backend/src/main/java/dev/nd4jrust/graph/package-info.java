/** Records a SameDiff graph's ops, and from then on runs them in one native call. */
package dev.nd4jrust.graph;
