package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Check;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

final class ImageRecords extends Records {
    private static final boolean[][] GRIDS = {{false, false}, {true, false}, {false, true}};
    private static final int IMAGE_SCALE = 23;

    @Override
    protected void define() {
        colours();
        resizes();
        filters();
        crops();
        suppression();
    }

    private void colours() {
        for (String name : List.of("rgb_to_hsv", "hsv_to_rgb", "rgb_to_yiq", "yiq_to_rgb", "rgb_to_yuv",
                "yuv_to_rgb")) {
            op(name).in(pixels(grow(4), 3));
            op(name).in(pixels(2, 3, 4)).ints(-2);
            op(name).in(pixels(3, 4)).refused("3 channels");
        }
        op("rgb_to_hsv").in(realsOf(0, 0, 0, 0.5, 0.5, 0.5, 1, 1, 0, 1, 0, 1, 0, 1, 1).shaped(5, 3));
        op("rgb_to_grs").in(pixels(grow(2), 2, 3));
        op("rgb_to_grs").in(integers(3, 5).between(0, 255)).ints(0);
        op("adjust_hue").in(pixels(grow(2), 2, 3)).reals(0.3);
        op("adjust_hue").in(pixels(3, 2, 2), scalar(-0.75)).ints(0);
        op("adjust_hue").in(pixels(2, 2, 3)).reals(1.5).refused("1.5");
        op("adjust_saturation").in(pixels(grow(2), 2, 3)).reals(1.7);
        op("adjust_saturation").in(pixels(2, 3, 2), scalar(0.25)).ints(1);
        for (String name : List.of("adjust_contrast", "adjust_contrast_v2")) {
            op(name).in(pixels(grow(2), 3, 2, 4)).reals(2).expect(in -> doubledContrast(in.get(0)));
            op(name).in(pixels(3, 2, 4), scalar(0.5));
        }
    }

    private void resizes() {
        for (boolean[] grid : GRIDS) {
            for (String name : List.of("resize_bilinear", "resize_nearest_neighbor", "resize_bicubic")) {
                op(name).in(pixels(grow(2), 5, 9, 3), intsOf(8, 4)).bools(grid).largeScale(IMAGE_SCALE);
                op(name).in(integers(9, 4, 2), intsOf(5, 7)).bools(grid);
            }
            op("resize_area").in(pixels(grow(2), 5, 9, 3)).ints(8, 4).bools(grid[0]).largeScale(IMAGE_SCALE);
            op("resize_images").in(pixels(2, 4, 6, 3).as(DataType.FLOAT), intsOf(7, 5), intScalar(1)).bools(grid[0]);
        }
        op("resize_bilinear").in(pixels(1, grow(8), grow(6), 3)).ints(grow(5), grow(9)).largeScale(32);
        for (int channels : new int[] {1, 2, 3, 4}) {
            op("resize_bilinear").in(pixels(2, 7, 70, channels)).ints(3, 4).bools(false, true);
        }
        op("resize_bilinear").in(pixels(2, 2, 1)).ints(3, 3).bools(true, true).refused("align_corners");
        op("resize_bilinear").in(pixels(2, 2, 1)).ints(3, -1).refused("-1");
        op("resize_bilinear").in(realsOf(Double.POSITIVE_INFINITY, 1, 3).shaped(1, 3, 1)).ints(1, 5).bools(true)
                .expect(realsOf(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 1, 2, 3).shaped(1, 5, 1));
        op("resize_nearest_neighbor").in(longsOf(Long.MAX_VALUE / 8, -3).shaped(1, 1, 2, 1)).ints(2, 4);
        op("resize_images").in(pixels(grow(2), 4, 6, 3), intsOf(7, 5)).bools(false, true).largeScale(IMAGE_SCALE);
        op("resize_images").in(pixels(1, 7, 5, 2)).ints(3, 4, 3);
        op("resize_images").in(pixels(1, 4, 6, 2), intsOf(7, 5)).ints(2).expectComposed(ImageRecords::bicubic);
    }

    private void filters() {
        for (int method = 0; method < 8; method++) {
            for (boolean antialias : new boolean[] {false, true}) {
                op("image_resize").in(pixels(grow(1), 13, 5, 2), intsOf(4, 8)).ints(method).bools(false, antialias)
                        .largeScale(IMAGE_SCALE);
            }
        }
        for (int grid = 0; grid < 3; grid++) {
            op("image_resize").in(pixels(1, 6, 5, 3), intsOf(4, 9)).ints(2, grid).reals(-0.6)
                    .bools(false, false, false);
            for (int rounding = 0; rounding < 4; rounding++) {
                op("image_resize").in(integers(1, 6, 4, 1), intsOf(4, 8)).ints(1, grid, rounding);
            }
        }
        op("image_resize").in(intsOf(1, 2).shaped(1, 2, 1), intsOf(2, 9)).ints(1).bools(true)
                .expect(intsOf(1, 1, 2, 2, 1, 1, 2, 2).shaped(2, 4, 1));
        op("image_resize").in(pixels(2, 2, 1), intsOf(3, 3)).ints(8).refused("method");
        op("image_resize").in(pixels(2, 2, 1), intsOf(3, 3)).ints(0, 0).refused("half-pixel");
    }

    private void crops() {
        Input boxes = reals(grow(3), 4).between(-0.2, 1.2).as(DataType.FLOAT);
        for (int method = 0; method < 2; method++) {
            op("crop_and_resize").in(pixels(2, 5, 7, 3).as(DataType.FLOAT), boxes, indices(2, grow(3)), intsOf(3, 4))
                    .ints(method).reals(-1).largeScale(IMAGE_SCALE);
            op("crop_and_resize").in(pixels(1, 5, 5, 2), realsOf(0, 1, 0.75, 0).shaped(1, 4).as(DataType.FLOAT),
                    intsOf(0), intsOf(1, 9)).ints(method);
        }
        op("crop_and_resize").in(intsOf(0, 10, 20, 30, 40).shaped(1, 1, 5, 1), realsOf(0, 0.25, 0, 0.5).shaped(1, 4),
                intsOf(0), intsOf(1, 3)).expect(intsOf(10, 15, 20).shaped(1, 1, 3, 1));
        op("crop_and_resize").in(pixels(2, 3, 3, 1), reals(1, 4), intsOf(2), intsOf(2, 2)).refused("image index 2");

        Input outlines = reals(grow(2), 6, 4).between(-0.3, 1.3).as(DataType.FLOAT);
        op("draw_bounding_boxes").in(pixels(grow(2), 7, 9, 3), outlines, reals(2, 4).as(DataType.FLOAT))
                .floatTypes(DataType.FLOAT, DataType.FLOAT16).largeScale(IMAGE_SCALE);
        for (int channels : new int[] {1, 4}) {
            op("draw_bounding_boxes").in(pixels(1, 40, 40, channels), reals(1, 12, 4).between(0, 1).sorted(),
                    reals(0, 4)).floatTypes(DataType.FLOAT);
        }
    }

    private void suppression() {
        // How many boxes survive follows no trend, and the rounding of a narrower type can change it.
        op("non_max_suppression_v3").in(pixels(grow(20), 4), pixels(grow(20))).ints(grow(10)).reals(0.3, 0.2)
                .skip(Check.EMPTY, Check.FLOAT_TYPES).largeScale(IMAGE_SCALE).costExponent(2);
        op("non_max_suppression").in(pixels(grow(20), 4), pixels(grow(20))).ints(3).reals(0.3)
                .skip(Check.EMPTY, Check.FLOAT_TYPES).largeScale(IMAGE_SCALE);

        // The first two boxes overlap by a half, and the last is the first with its corners exchanged.
        Input boxes = realsOf(0, 0, 1, 2, 0, 0, 1, 1, 5, 5, 6, 6, 1, 2, 0, 0).shaped(4, 4);
        Input scores = realsOf(1, 0.75, 0.25, 0.5);
        op("non_max_suppression").in(boxes, scores).ints(4).reals(0.5, 0.25).expect(intsOf(0, 1, 2));
        op("non_max_suppression_v3").in(boxes, scores, intScalar(4), scalar(0.5), scalar(0.25)).expect(intsOf(0));
        op("non_max_suppression").in(reals(0, 4), reals(0)).ints(4).expect(intsOf());
        op("non_max_suppression").in(boxes, scores).ints(4).reals(2).refused("overlap_threshold");
        op("non_max_suppression_overlaps").in(realsOf(0, 0.75, 0, 0, 0, 0, 0, 0.25, 0).shaped(3, 3), realsOf(1, 3, -2))
                .ints(3).expect(intsOf(1, 2));
    }

    private static Input pixels(long... shape) {
        return reals(shape).between(0, 1);
    }

    private static Values doubledContrast(Values images) {
        int width = images.size(2);
        return Values.tabulate(images.type(), images.shape(), at -> 2 * images.at(at) - IntStream
                .range(0, images.size(1) * width)
                .mapToDouble(pixel -> images.at(at[0], pixel / width, pixel % width, at[3]))
                .average()
                .orElseThrow());
    }

    private static INDArray[] bicubic(INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder("resize_bicubic").addInputs(inputs).build());
    }
}
