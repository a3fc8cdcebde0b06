package dev.nd4jrust.tests.reliability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4jrust.tests.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Under each kind of limit, garbage is collected first, then {@code OutOfMemoryError} is thrown, and work goes on. */
final class MemoryLimitsTest {
    private static final int MEBIBYTE = 1 << 20;
    private static final String SMALL_HEAP = "-Xmx64m";

    @Test
    void maxBytesIsHonouredEvenWithoutExplicitCollections() {
        ChildJvm.with(SMALL_HEAP, "-XX:+DisableExplicitGC", "-Dorg.bytedeco.javacpp.maxbytes=128m", "-Xcheck:jni")
                .run(Program.class, "maxbytes) is 134217728", "400");
    }

    /** A container's limit takes the same path. */
    @Test
    void maxPhysicalBytesIsHonoured() {
        ChildJvm.with(SMALL_HEAP, "-Dorg.bytedeco.javacpp.maxphysicalbytes=350m")
                .run(Program.class, "maxphysicalbytes", "350");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aRefusalByTheSystemIsAnErrorToo() {
        ChildJvm.with(SMALL_HEAP, "-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=64m", "-XX:ActiveProcessorCount=2")
                .inAddressSpace(1500L * MEBIBYTE)
                .run(Program.class, "off the heap", "1500");
    }

    /** Takes words that the error must have, and the most megabytes that may be resident. */
    static final class Program {
        private static final int PART = 16 * MEBIBYTE;

        private Program() {
        }

        public static void main(String[] args) throws Throwable {
            long mostResident = Long.parseLong(args[1]);
            for (long dropped = 0; dropped < 2 * mostResident * MEBIBYTE; dropped += PART) {
                Nd4j.zeros(DataType.INT8, PART);
            }
            INDArray x = Nd4j.zeros(DataType.INT8, 2 * PART + 1).putScalar(0, 7);
            // The two overlap, so the op first copies its input.
            Executable needsTemporary = () -> x.get(interval(1, 2 * PART + 1)).assign(x.get(interval(0, 2 * PART)));
            // The op lists the source of each element, in a vector of 256 MB.
            DynamicCustomOp needsVector = DynamicCustomOp.builder("repeat")
                    .addInputs(Nd4j.ones(DataType.INT8, 2))
                    .addIntegerArguments(PART, PART + 1, 0)
                    .addOutputs(x)
                    .build();

            List<INDArray> held = new ArrayList<>();
            OutOfMemoryError error = assertThrows(OutOfMemoryError.class, () -> {
                while (Footprint.residentMegabytes() <= mostResident) {
                    held.add(Nd4j.zeros(DataType.INT8, PART));
                }
            });
            assertTrue(error.getMessage().contains(args[0]) && held.size() > 2, held.size() + ": " + error);
            assertThrows(OutOfMemoryError.class, needsTemporary);
            assertEquals(0, x.getInt(1));
            error = assertThrows(OutOfMemoryError.class, () -> Nd4j.exec(needsVector));
            assertTrue(error.getMessage().contains("repeat: cannot allocate"), error.getMessage());

            held.clear();
            needsTemporary.execute();
            assertEquals(7, x.getInt(1));
        }
    }
}
