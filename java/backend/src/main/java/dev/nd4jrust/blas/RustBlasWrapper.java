package dev.nd4jrust.blas;

import org.nd4j.linalg.factory.BaseBlasWrapper;

/** What {@code Nd4j.getBlasWrapper()} returns. */
public final class RustBlasWrapper extends BaseBlasWrapper {
}
