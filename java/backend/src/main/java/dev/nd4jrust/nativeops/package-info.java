/** What {@link org.nd4j.nativeblas.Nd4jCpu} is made of: libnd4j's C interface, on this backend's buffers and ops. */
package dev.nd4jrust.nativeops;
