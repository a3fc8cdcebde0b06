/**
 * Profiling. Start from {@link dev.nd4jrust.profile.Profile} for time, and from
 * {@link dev.nd4jrust.profile.Allocations} for memory.
 */
package dev.nd4jrust.profile;
