/** Off-heap memory, on the host and on GPUs: its limits, its lifetime, and workspaces. */
package dev.nd4jrust.memory;
