/**
 * Arrays and their factory. {@link dev.nd4jrust.array.NDArray} ends a chain of classes with a subject each, which
 * override the methods of nd4j-api that are slow or wrong.
 */
package dev.nd4jrust.array;
