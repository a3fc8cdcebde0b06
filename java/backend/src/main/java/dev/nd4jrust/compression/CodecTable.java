package dev.nd4jrust.compression;

import java.lang.reflect.Field;
import java.util.Map;
import org.nd4j.compression.impl.Gzip;
import org.nd4j.compression.impl.NoOp;
import org.nd4j.linalg.compression.BasicNDArrayCompressor;
import org.nd4j.linalg.compression.NDArrayCompressor;

/**
 * Corrects ND4J's table of codecs, which it fills from the service files of all jars. There the last THRESHOLD codec
 * wins, whichever backend it is for, and a fat jar may have kept only one of the files.
 */
public final class CodecTable {
    private CodecTable() {
    }

    /** Enters this backend's codec, and those of nd4j-native-api if they are missing. */
    public static void restore() {
        Map<String, NDArrayCompressor> codecs = table();
        codecs.put(ThresholdCompressor.NAME, new ThresholdCompressor(ThresholdCompressor.NAME));
        for (NDArrayCompressor codec : new NDArrayCompressor[] {new Gzip(), new NoOp()}) {
            codecs.putIfAbsent(codec.getDescriptor(), codec);
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, NDArrayCompressor> table() {
        try {
            Field codecs = BasicNDArrayCompressor.class.getDeclaredField("codecs");
            codecs.setAccessible(true);
            return (Map<String, NDArrayCompressor>) codecs.get(BasicNDArrayCompressor.getInstance());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("nd4j-rust needs nd4j-api 1.0.0-M2.1", e);
        }
    }
}
