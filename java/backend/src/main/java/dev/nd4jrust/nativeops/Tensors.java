package dev.nd4jrust.nativeops;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** An array's tensors along some dimensions, as a caller lists them: one layout, and a table of offsets. */
final class Tensors {
    private final INDArray array;
    private final Form form;
    private final long[] offsets;

    Tensors(INDArray array, Form form, Pointer offsets) {
        this.array = Form.writable(array);
        this.form = form;
        this.offsets = CallerMemory.longs(offsets, form.count() == 0 ? 0 : array.length() / form.count(),
                "the offsets");
    }

    /** Each offset is checked against the array's buffer. */
    private INDArray get(long index) {
        long offset = offsets[CallerMemory.index(index, offsets.length, "tensor")];
        DataBuffer data = array.data();
        DataBuffer whole = data.originalDataBuffer() == null ? data : data.originalDataBuffer();
        return form.on(whole, offset < 0 ? offset : data.offset() + offset);
    }

    /** Copies the tensors with these numbers to the first ones of {@code target}. */
    void pull(long[] indices, Tensors target) {
        for (int row = 0; row < indices.length; row++) {
            Movement.copyElements(get(indices[row]), target.get(row));
        }
    }

    /** Copies each tensor to memory of its own. */
    void tear(Pointer table, Form targetForm) {
        Pointer[] targets = CallerMemory.pointers(table, offsets.length, "the table of targets");
        for (int index = 0; index < targets.length; index++) {
            Movement.copyElements(get(index), targetForm.at(targets[index], "a target"));
        }
    }

    /** Swaps each tensor in turn, or each element of a vector, with the one that the map names, if any. */
    void shuffle(Pointer map) {
        if (array.rank() == 1) {
            Movement.reorder(array, new long[0],
                    Movement.afterSwaps(CallerMemory.ints(map, array.length(), "the map")));
            return;
        }
        long[] partners = CallerMemory.ints(map, offsets.length, "the map");
        // A bad map is refused before anything has moved.
        Movement.afterSwaps(partners);
        INDArray held = Form.allocate(form.type, form.shape);
        for (int index = 0; index < partners.length; index++) {
            if (partners[index] >= 0) {
                Movement.copy(get(index), held);
                Movement.copy(get(partners[index]), get(index));
                Movement.copy(held, get(partners[index]));
            }
        }
    }
}
