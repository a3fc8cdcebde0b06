/** The counter-based random generator. */
package dev.nd4jrust.random;
