package dev.nd4jrust.tests.differential;

import java.util.Arrays;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.broadcast.bool.BroadcastEqualTo;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.reduce.bool.Any;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Mean;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarEquals;
import org.nd4j.linalg.api.ops.impl.transforms.bool.IsNaN;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.And;
import org.nd4j.linalg.api.ops.impl.transforms.same.Abs;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Cos;
import org.nd4j.linalg.api.ops.random.impl.DropOut;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Reaches the numbered ops that ND4J has no class for, as a user would: by giving a class of the family a number. */
final class ByNumber {
    private ByNumber() {
    }

    static OpBuilder transformStrict(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new Cos(x, z) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder transformSame(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new Abs(x, z) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder transformBool(int number) {
        return (x, y, z, axes) -> new IsNaN(x, z) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    static OpBuilder scalar(int number, double operand, double... extra) {
        return (x, y, z, axes) -> with(extra, new ScalarAdd(x, null, z, operand) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder scalarBool(int number, double operand, double... extra) {
        return (x, y, z, axes) -> with(extra, new ScalarEquals(x, z, operand) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder pairwise(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new Max(x, y, z) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder pairwiseBool(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new And(x, y, z) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder broadcast(int number) {
        return (x, y, z, axes) -> new BroadcastAddOp(x, y, z, axes) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    static OpBuilder broadcastBool(int number) {
        return (x, y, z, axes) -> new BroadcastEqualTo(x, y, z, axes) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    static OpBuilder reduceFloat(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new Mean(x, axes) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder reduceBool(int number) {
        return (x, y, z, axes) -> new Any(x, axes) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    static OpBuilder indexReduce(int number) {
        return (x, y, z, axes) -> new FirstIndex(x, Conditions.isNan(), axes) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    static OpBuilder random(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new UniformDistribution(z) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static OpBuilder randomOfX(int number, double... extra) {
        return (x, y, z, axes) -> with(extra, new DropOut(x, z, 1) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    private static <T extends DifferentialFunction & Op> Op with(double[] extra, T op) {
        op.setExtraArgs(extra.length == 0 ? null : Arrays.stream(extra).boxed().toArray());
        return op;
    }
}
