package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** String ops, checks, digests, and the ops that exist for ND4J's own tests. */
final class UtilityRecords extends Records {
    @Override
    protected void define() {
        strings();
        checks();
        digests();
        samples();
    }

    private void strings() {
        op("compat_string_split").in(stringsOf("a b", "größe"), stringsOf(" ").shaped())
                .expect(longsOf(0, 0, 0, 1, 1, 0), stringsOf("a", "b", "größe"));
        op("split_string").in(stringsOf("a, , b", "c"), stringsOf(", ")).expect(stringsOf("a", "", "b", "c"));
        op("split_string").in(stringsOf("日本"), stringsOf("")).expect(stringsOf("日", "本"));
        op("split_string").in(reals(2), stringsOf(" ")).refused("must have type UTF8");
        op("print_variable").in(intsOf(1, 2), stringsOf("printed by a test")).expect(intScalar(0));
        op("print_affinity").in(intsOf(1, 2)).expect(intScalar(0));
    }

    private void checks() {
        op("Assert").in(boolsOf(true, true)).expect(boolsOf(true, true));
        op("Assert").in(boolsOf(true, false)).refused("assertion failed");
        op("check_numerics").in(reals(grow(2), 3), stringsOf("unused").shaped());
        op("check_numerics").in(realsOf(1, Double.NEGATIVE_INFINITY), stringsOf("in layer 3")).refused("in layer 3");
        op("is_numeric_tensor").in(reals(2));
        op("is_numeric_tensor").in(bools(2));
        op("noop").in(reals(grow(2), 3)).expectEach(x -> x);
        for (DataType type : List.of(DataType.INT32, DataType.UINT8, DataType.UINT32, DataType.FLOAT, DataType.BOOL)) {
            op("min_max_datatype").ints(type.toInt(), 0);
            op("min_max_datatype").ints(type.toInt(), 1);
        }
        op("min_max_datatype").ints(DataType.INT64.toInt(), 0).expect(longsOf(Long.MIN_VALUE).shaped());
        op("min_max_datatype").ints(DataType.INT8.toInt(), 0).expect(intScalar(-128).as(DataType.INT8));
    }

    private void digests() {
        for (DataType type : List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.INT16)) {
            op("hashcode").in(integers(grow(3), 5).as(type));
        }
        op("compare_and_bitpack").in(reals(grow(2), 16), scalar(0.25));
        op("compare_and_bitpack").in(reals(7), scalar(0)).refused("multiple of 8");
    }

    private void samples() {
        op("test_scalar").in(scalar(1.5));
        op("test_output_reshape").in(reals(grow(2), 3)).expectEach(x -> x);
        op("testop2i2o").in(reals(grow(2), 3), reals(grow(2), 3));
        op("testcustom").in(intsOf(1, 2)).expect(intsOf(1, 2, 1, 2));
        op("testreduction").in(realsOf(1, 2, 3, 4).shaped(2, 2)).ints(1).expect(realsOf(3, 7));
    }
}
