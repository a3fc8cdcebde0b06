/** Data buffers and their factory. Every access to an array's elements goes through one. */
package dev.nd4jrust.buffer;
