package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueRandomGenerator;

/** The random generators of {@code NativeOps}. */
final class GeneratorsTest {
    @Test
    void generatorsDrawAsOnNd4jNative() {
        Reference.Task<List<Number>> draws = () -> {
            Nd4j.getExecutioner();
            NativeOps ops = NativeOpsHolder.getInstance().getDeviceNativeOps();
            OpaqueRandomGenerator generator = ops.createRandomGenerator(5, 0);
            OpaqueRandomGenerator old = new OpaqueRandomGenerator(ops.initRandom(null, 9, 0, null));
            List<Number> numbers = new ArrayList<>(List.of(
                    ops.getRandomGeneratorRelativeInt(generator, 3), ops.getRandomGeneratorRelativeLong(generator, 3),
                    ops.getRandomGeneratorRelativeFloat(generator, 4), ops.getRandomGeneratorRelativeDouble(old, 4),
                    ops.getRandomGeneratorNextInt(generator), ops.getRandomGeneratorNextLong(generator),
                    ops.getRandomGeneratorNextFloat(generator), ops.getRandomGeneratorNextDouble(generator),
                    ops.getRandomGeneratorRootState(generator), ops.getRandomGeneratorNodeState(generator)));
            OpaqueContext context = ops.createGraphContext(1);
            OpaqueRandomGenerator ofContext = ops.getGraphContextRandomGenerator(context);
            ops.setRandomGeneratorStates(ofContext, 11, 12);
            ops.reSeedBuffer(null, 13, generator);
            ops.refreshBuffer(null, 14, old);
            Stream.of(ofContext, ofContext, generator, old)
                    .forEach(each -> numbers.add(ops.getRandomGeneratorNextInt(each)));
            ops.deleteRandomGenerator(generator);
            ops.destroyRandom(old);
            ops.deleteGraphContext(context);
            return numbers;
        };
        assertEquals(Reference.call(draws), draws.run());
    }
}
