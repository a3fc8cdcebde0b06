package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import org.nd4j.linalg.api.buffer.DataType;

/** Ops that repeat or reorder elements, or keep those of a matrix that lie on some diagonals. */
final class RearrangeRecords extends Records {
    @Override
    protected void define() {
        repeating();
        reordering();
        diagonals();
    }

    private void repeating() {
        op("tile").in(reals(grow(2), 3)).ints(2, 3).backward("tile_bp");
        op("tile").in(integers(grow(3)), longsOf(2));
        op("tile").in(reals(2)).ints(-1).refused("must be positive");
        op("tile").in(reals(4)).ints(Long.MAX_VALUE).refused("too many elements");
        op("tile_to_shape").in(reals(grow(2), 1)).ints(3, grow(2), 4).backward("tile_to_shape_bp");
        op("tile_to_shape").in(reals(2)).ints(5).refused("cannot make up");
        op("broadcast_to").in(reals(grow(2), 1), intsOf(2, grow(2), 3));
        op("repeat").in(reals(grow(2), 3)).ints(2, 0);
        op("repeat").in(reals(grow(2), 3)).ints(2, 1, 3, -1);
        op("repeat").in(reals(3)).ints(1, 2, 0).refused("1 or 3 counts");
        op("meshgrid").in(reals(grow(2)), reals(3), reals(2));
        op("meshgrid").in(integers(grow(2)), integers(3)).ints(0);
    }

    private void reordering() {
        op("reverse").in(reals(grow(2), 3, 4)).ints(0, -1).backward("reverse_bp");
        op("reverse_sequence").in(reals(grow(3), 4, 2), indices(5, grow(3))).ints(1, 0);
        op("reverse_sequence").in(reals(2, 3), intsOf(1, 4)).ints(1, 0).refused("from 0 to 3");
        op("roll").in(intsOf(0, 1, 2, 3, 4, 5, 6)).ints(5).expect(intsOf(2, 3, 4, 5, 6, 0, 1));
        op("roll").in(intsOf(0, 1, 2, 3, 4, 5).shaped(2, 3)).ints(-1).expect(intsOf(1, 2, 3, 4, 5, 0).shaped(2, 3));
        op("roll").in(reals(grow(3), 5), intsOf(-1, 8), intsOf(0, 1)).expect(in -> {
            Values x = in.get(0);
            return Values.tabulate(x.type(), x.shape(), index -> x.at((index[0] + 1) % x.size(0), (index[1] + 2) % 5));
        });
    }

    private void diagonals() {
        op("tri").ints(grow(3), 5, 1);
        op("tri").ints(4).types(DataType.INT32);
        op("triu").in(reals(grow(2), 3, 4)).ints(1).backward("triu_bp");
        op("triu").in(reals(4)).ints(-1).backward("triu_bp").expectFiniteDifferences();
        op("matrix_band_part").in(reals(grow(2), 4, 4)).ints(1, 2);
        op("matrix_band_part").in(intsOf(1, 2, 3, 4, 5, 6).shaped(3, 2), intScalar(-1), intScalar(0))
                .expect(intsOf(1, 0, 3, 4, 5, 6).shaped(3, 2));
        op("matrix_diag").in(reals(grow(2), 3));
        op("matrix_diag_part").in(reals(grow(2), 3, 4));
        op("matrix_diag_part").in(reals(3)).refused("rank 2 or more");
        op("matrix_set_diag").in(reals(grow(2), 4, 3), reals(grow(2), 3));
        op("diag").in(reals(grow(3))).largeScale(121);
        op("diag").in(reals(2, 3));
        op("diag_part").in(reals(grow(3), grow(3)));
        op("diag_part").in(integers(2, 2, 2, 2));
        op("trace").in(reals(grow(2), 3, 4));
    }
}
