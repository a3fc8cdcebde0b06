package dev.nd4jrust.tests.ops;

/** The generic tests that a record drives. Each also asserts that the op leaves its inputs as they were. */
public enum Check {
    /** The outputs are the expected ones; against nd4j-native, in FLOAT as well. */
    VALUES,
    /** F-ordered, strided and mixed inputs give the same outputs. */
    LAYOUTS,
    /**
     * The shape function foretells the outputs. The op gives the same into outputs that the caller passes, in any
     * layout, and in place over each input that has the first output's form.
     */
    OUTPUTS,
    /** An input that has to be broadcast gives what the same input, written out in full, gives. */
    BROADCAST,
    /** FLOAT, HALF and BFLOAT16 give what DOUBLE gives for the same rounded inputs. */
    FLOAT_TYPES,
    /** A gradient op agrees with finite differences of its forward op. */
    GRADIENT,
    /** With every growing size at 0, the outputs have the shapes that the trend predicts, and are written. */
    EMPTY,
    /** At a size that needs threads and leaves SIMD tails, the outputs are the expected ones, in FLOAT as well. */
    LARGE
}
