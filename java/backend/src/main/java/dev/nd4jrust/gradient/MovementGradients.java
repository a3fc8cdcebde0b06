package dev.nd4jrust.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.enums.Mode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.custom.Flatten;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Col2Im;
import org.nd4j.linalg.api.ops.impl.shape.Gather;
import org.nd4j.linalg.api.ops.impl.shape.MeshGrid;
import org.nd4j.linalg.api.ops.impl.shape.Repeat;
import org.nd4j.linalg.api.ops.impl.shape.SetShape;
import org.nd4j.linalg.api.ops.impl.transforms.Pad;
import org.nd4j.linalg.api.ops.impl.transforms.custom.BatchToSpace;
import org.nd4j.linalg.api.ops.impl.transforms.custom.DynamicStitch;
import org.nd4j.linalg.factory.Nd4j;

/** The gradients of ops that only move elements. See {@link Substitutes}. */
public final class MovementGradients {
    private MovementGradients() {
    }

    static List<DynamicCustomOp> all() {
        return List.of(new OfGather(), new OfPad(), new OfBatchToSpace(), new OfFlatten(), new OfSetShape(),
                new OfDynamicStitch(), new OfMeshGrid());
    }

    /** Adds each element of a gradient to the place in {@code x} that it came from, as found by moving positions. */
    private static SDVariable movedBack(SDVariable x, SDVariable gradient, UnaryOperator<SDVariable> move) {
        SameDiff graph = x.getSameDiff();
        SDVariable zeros = graph.zerosLike(x).reshape(-1);
        SDVariable positions = graph.cumsum(graph.onesLike(zeros, DataType.INT64), true, false, 0);
        SDVariable sources = move.apply(graph.reshape(positions, x.shape())).reshape(-1);
        return graph.reshape(graph.scatterAdd(zeros, sources, gradient.reshape(-1)), x.shape());
    }

    private static SDVariable lengthOf(SDVariable x) {
        return x.reshape(-1).shape();
    }

    /** nd4j-api's is right only for the indices 0, 1, 2 and so on. */
    public static final class OfGather extends Gather {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            int axis = args().length > 2 ? arg(2).eval().getInt(0) : jaxis;
            if (axis == 0) {
                return List.of(sameDiff.scatterAdd(sameDiff.zerosLike(arg()), arg(1), gradient));
            }
            return List.of(movedBack(arg(), gradient, positions -> sameDiff.gather(positions, arg(1), axis)));
        }
    }

    /** nd4j-api's forgets the mirrored elements. */
    public static final class OfPad extends Pad {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            Mode kind = Mode.values()[getIArgument(0).intValue()];
            if (kind == Mode.CONSTANT) {
                return super.doDiff(List.of(gradient));
            }
            return List.of(movedBack(arg(), gradient,
                    positions -> new Pad(sameDiff, positions, arg(1), kind, 0).outputVariable()));
        }
    }

    /** nd4j-api's is the op's own result. */
    public static final class OfRepeat extends Repeat {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            if (numIArguments() == 0) {
                throw new UnsupportedOperationException("repeat has no gradient: SameDiff loses its axis");
            }
            return List.of(movedBack(arg(), Substitutes.incoming(this, gradients, 0), positions -> {
                Repeat repeat = new Repeat(sameDiff, new SDVariable[] {positions}, 0);
                repeat.addIArgument(iArgs());
                return repeat.outputVariable();
            }));
        }
    }

    /** nd4j-api's mistakes the crops. */
    public static final class OfBatchToSpace extends BatchToSpace {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int[] blocks = Substitutes.ints(this, 0, numIArguments());
            int[] both = {blocks[0], blocks[blocks.length - 1]};
            return List.of(movedBack(arg(), Substitutes.incoming(this, gradients, 0), positions ->
                    new BatchToSpace(sameDiff, positions, both, arg(1).eval().toIntMatrix(), false).outputVariable()));
        }
    }

    /** nd4j-api's knows only one input, in C order. */
    public static final class OfFlatten extends Flatten {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            String order = Character.toString(getIArgument(0).intValue());
            SDVariable start = sameDiff.constant(Nd4j.createFromArray(0L));
            List<SDVariable> pieces = new ArrayList<>();
            for (SDVariable x : args()) {
                SDVariable length = lengthOf(x);
                pieces.add(movedBack(x, sameDiff.slice(gradient, start, length),
                        positions -> sameDiff.flatten(new SDVariable[] {positions}, order)));
                start = start.add(length);
            }
            return pieces;
        }
    }

    /** nd4j-api's is zero. */
    public static final class OfSetShape extends SetShape {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return List.of(sameDiff.reshape(Substitutes.incoming(this, gradients, 0), arg().shape()));
        }
    }

    /** nd4j-api's is right only for ascending indices. */
    public static final class OfDynamicStitch extends DynamicStitch {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable gradient = Substitutes.incoming(this, gradients, 0);
            List<SDVariable> indices = List.of(args()).subList(0, args().length / 2);
            return Stream.concat(
                            indices.stream().map(sameDiff::zerosLike),
                            indices.stream().map(part -> sameDiff.gather(gradient, part, 0)))
                    .collect(Collectors.toList());
        }
    }

    /** nd4j-api's forgets that a Cartesian grid swaps its first two axes. */
    public static final class OfMeshGrid extends MeshGrid {
        /** The op's arguments say all that its properties do. */
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
        }

        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int count = args().length;
            boolean swapped = count > 1 && (numIArguments() == 0 || getIArgument(0) != 0);
            List<SDVariable> sums = new ArrayList<>();
            for (int k = 0; k < count; k++) {
                int kept = swapped && k < 2 ? 1 - k : k;
                int[] others = IntStream.range(0, count).filter(axis -> axis != kept).toArray();
                SDVariable gradient = Substitutes.incoming(this, gradients, k);
                sums.add(count == 1 ? sameDiff.identity(gradient) : gradient.sum(others));
            }
            return sums;
        }
    }

    /** nd4j-api cannot copy a graph that holds this op. */
    public static final class OfCol2Im extends Col2Im {
        private Map<String, Object> properties = Map.of();

        @Override
        public void setPropertiesForFunction(Map<String, Object> given) {
            properties = given;
        }

        @Override
        public Map<String, Object> propertiesForFunction() {
            return properties;
        }
    }
}
