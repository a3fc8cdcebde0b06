package dev.nd4jrust.tests.loading;

import java.util.Arrays;
import java.util.TreeSet;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustLibrary;

/** A user's small program, which needs both native libraries and tells where they lie. {@link Outcome} reads it. */
public final class Sum {
    private Sum() {
    }

    /** Prints a line for each fact. */
    public static void main(String[] args) {
        // Long enough to start the library's threads.
        INDArray twos = Nd4j.ones(1 << 20).mul(2);
        float first = new FloatPointer(twos.data().pointer()).get(0);
        System.out.println("Result: " + Nd4j.getBackend() + " gives " + twos.sumNumber() + " and " + first);
        System.out.println("Library: " + RustLibrary.file());
        System.out.println("JavaCPP: " + Loader.load(Pointer.class));
        System.out.println("Codecs: " + new TreeSet<>(Nd4j.getCompressor().getAvailableCompressors()));

        Nd4j.getCompressor().getCompressor("THRESHOLD").configure(0.5);
        INDArray compressed = Nd4j.getCompressor().compress(Nd4j.createFromArray(0.25f, -2, 1), "THRESHOLD");
        System.out.println("Threshold: " + Nd4j.getCompressor().getCompressor("THRESHOLD").getClass().getName()
                + " gives " + Arrays.toString(Nd4j.getCompressor().decompress(compressed).toFloatVector()));
    }
}
