package dev.nd4jrust.tests.differential;

import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.factory.Nd4j;

/** A numbered op, with the operands and types that it is compared on. */
final class NumberedOp implements Serializable {
    static final List<DataType> FLOATS = List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.BFLOAT16);
    static final List<DataType> SIGNED = List.of(DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64);
    static final List<DataType> UNSIGNED = List.of(DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64);

    private static final long serialVersionUID = 1L;
    /** Reals are multiples of one over this. Every float type holds them, and they hit ties, zeros and kinks. */
    private static final int REAL_STEPS = 32;
    /** Integers range this many times as widely as reals. */
    private static final int INTEGER_STEPS = 4;

    private final String name;
    private final Kind kind;
    private final OpBuilder builder;
    private boolean givesBool;
    private transient List<DataType> types = FLOATS;
    private transient double low = -2;
    private transient double high = 2;
    private transient boolean zeros = true;
    private transient boolean nonFinite;
    private transient boolean large = true;
    private transient double costExponent = 1;
    private transient DoubleBinaryOperator formula;

    /** How an op's operands relate. */
    enum Kind {
        /** A transform, a scalar op or a pairwise op: every operand has x's shape. */
        ELEMENTWISE,
        /** y has the sizes of the given axes of x. */
        BROADCAST,
        /** The given axes of x, and of y if there is one, are reduced, and the executioner makes z. */
        REDUCTION
    }

    NumberedOp(String name, Kind kind, OpBuilder builder) {
        this.name = name;
        this.kind = kind;
        this.builder = builder;
    }

    /** Adds the integer types. */
    NumberedOp onIntegersToo() {
        return alsoOn(SIGNED).alsoOn(UNSIGNED);
    }

    NumberedOp alsoOn(List<DataType> more) {
        return onlyOn(Stream.concat(types.stream(), more.stream()).collect(Collectors.toList()));
    }

    NumberedOp onlyOn(List<DataType> only) {
        types = only;
        return this;
    }

    NumberedOp between(double least, double greatest) {
        low = least;
        high = greatest;
        return this;
    }

    NumberedOp positive() {
        return between(0.25, 2);
    }

    NumberedOp nonZero() {
        zeros = false;
        return this;
    }

    /** Mixes NaN and the infinities into real operands. */
    NumberedOp withNonFinite() {
        nonFinite = true;
        return this;
    }

    NumberedOp givesBool() {
        givesBool = true;
        return this;
    }

    /** For an op whose result overflows on many elements. */
    NumberedOp smallOnly() {
        large = false;
        return this;
    }

    /** For an op that meets every slice of x with every slice of y, as a matrix product does. */
    NumberedOp onAllPairs() {
        costExponent = 1.5;
        return smallOnly();
    }

    /** Takes the expected values from a formula in x and y, where nd4j-native is wrong. Not for reductions. */
    NumberedOp expect(DoubleBinaryOperator right) {
        formula = right;
        return this;
    }

    Kind kind() {
        return kind;
    }

    List<DataType> types() {
        return types;
    }

    double costExponent() {
        return costExponent;
    }

    boolean runsLarge() {
        return large && types.contains(DataType.FLOAT);
    }

    boolean runsInPlace() {
        return kind != Kind.REDUCTION && !givesBool;
    }

    /** Draws x and y. */
    List<Values> operands(DataType type, long[] shape, int[] axes) {
        Random random = new Random(1);
        return List.of(
                Values.tabulate(type, shape, index -> draw(type, random)),
                Values.tabulate(type, shapeOfY(shape, axes), index -> draw(type, random)));
    }

    long[] shapeOfY(long[] shape, int[] axes) {
        return kind == Kind.BROADCAST ? Arrays.stream(axes).mapToLong(axis -> shape[axis]).toArray() : shape;
    }

    /** Makes the op, with a new z unless the executioner makes that. */
    Op build(INDArray x, INDArray y, int[] axes) {
        INDArray z = kind == Kind.REDUCTION ? null : Nd4j.create(givesBool ? DataType.BOOL : x.dataType(), x.shape());
        return builder.build(x, y, z, axes.clone());
    }

    private double draw(DataType type, Random random) {
        if (type == DataType.BOOL) {
            return random.nextInt(2);
        }
        if (type.isFPType() && nonFinite && random.nextInt(8) == 0) {
            return (random.nextInt(3) - 1) / 0.0;
        }
        // Half of the reals are coarse, so that x often equals y or a threshold.
        int steps = type.isFPType() && random.nextBoolean() ? REAL_STEPS : INTEGER_STEPS;
        int least = (int) Math.ceil((UNSIGNED.contains(type) ? Math.max(low, 0) : low) * steps);
        int step = least + random.nextInt((int) Math.floor(high * steps) - least + 1);
        if (step == 0 && !zeros) {
            return draw(type, random);
        }
        return type.isFPType() ? (double) step / steps : step;
    }

    /** The right answer. For every float type it is computed in DOUBLE, where nd4j-native is most accurate. */
    Values expected(Values x, Values y, int[] axes) {
        DataType type = x.type();
        if (formula != null) {
            return Values.tabulate(givesBool ? DataType.BOOL : type, x.shape(), index -> {
                long[] second = kind == Kind.BROADCAST ? Arrays.stream(axes).mapToLong(k -> index[k]).toArray() : index;
                return formula.applyAsDouble(x.at(index), y.at(second));
            });
        }
        if (!type.isFPType()) {
            return Reference.call(() -> run(x, y, axes, Layout.C_ORDER, 0));
        }
        Values wide = Reference.call(() -> run(x.as(DataType.DOUBLE), y.as(DataType.DOUBLE), axes, Layout.C_ORDER, 0));
        return wide.type() == DataType.DOUBLE ? wide.as(type) : wide;
    }

    /** Runs with x in a layout, and y and z each {@code shift} layouts on from the operand before. */
    Values run(Values x, Values y, int[] axes, Layout layout, int shift) {
        Values dirty = x.map(element -> 1).as(givesBool ? DataType.BOOL : x.type());
        INDArray z = kind == Kind.REDUCTION ? null : layout.plus(2 * shift).create(dirty);
        return execute(builder.build(layout.create(x), layout.plus(shift).create(y), z, axes.clone()));
    }

    Values runInPlace(Values x, Values y, int[] axes) {
        INDArray both = x.toArray();
        return execute(builder.build(both, y.toArray(), both, axes.clone()));
    }

    private static Values execute(Op op) {
        return Values.of(Nd4j.exec(op));
    }

    @Override
    public String toString() {
        return name;
    }
}
