/** BLAS and LAPACK, as calls of Rust ops on views. */
package dev.nd4jrust.blas;
