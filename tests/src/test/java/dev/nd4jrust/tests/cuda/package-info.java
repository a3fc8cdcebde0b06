/** Tests of what is special to CUDA. The {@code cudaTest} task runs them, on a GPU or on the stand-in driver. */
package dev.nd4jrust.tests.cuda;
