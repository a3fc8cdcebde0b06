package dev.nd4jrust.blas;

import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.nativeblas.RustRuntime;

/** What {@code Nd4j.factory().blas()} returns. BLAS has no threads of its own: it shares those of all other ops. */
public final class RustBlas implements Blas {
    @Override
    public void setMaxThreads(int count) {
        RustRuntime.setThreads(count);
    }

    @Override
    public int getMaxThreads() {
        return RustRuntime.threads();
    }

    @Override
    public int getBlasVendorId() {
        return getBlasVendor().ordinal();
    }

    @Override
    public Vendor getBlasVendor() {
        return Vendor.UNKNOWN;
    }
}
