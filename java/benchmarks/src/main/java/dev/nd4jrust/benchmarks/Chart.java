package dev.nd4jrust.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An SVG picture of how many times faster than nd4j-native PyTorch and nd4j-rust are, on a logarithmic axis. */
final class Chart {
    private static final int[] TICKS = {1, 2, 5, 10, 20, 50, 100};
    private static final int WIDTH = 860;
    private static final int AXIS_START = 350;
    private static final int PIXELS_PER_DECADE = 210;
    private static final int TOP = 60;
    private static final int LINE_HEIGHT = 20;
    private static final String OURS = "#c2410c";
    private static final String PYTORCH = "#1d4ed8";

    private final List<String> labels = new ArrayList<>();
    private final List<Result> results = new ArrayList<>();

    void add(Group group, Result result) {
        labels.add(group.title() + ": " + result.name);
        results.add(result);
    }

    void write(Path file) throws IOException {
        int bottom = TOP + LINE_HEIGHT * results.size();
        List<String> svg = new ArrayList<>();
        svg.add(format("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
                + " font-size='12'><rect width='100%%' height='100%%' fill='white'/>", WIDTH, bottom + LINE_HEIGHT));
        svg.add(text(10, 20, "start", "black", "Times faster than nd4j-native at its best"));
        svg.add(text(AXIS_START, 20, "start", OURS, "● nd4j-rust"));
        svg.add(text(AXIS_START + 100, 20, "start", PYTORCH, "● PyTorch"));
        for (int tick : TICKS) {
            svg.add(format("<path d='M%.0f %dV%d' stroke='#ccc'/>", position(tick), TOP - 10, bottom));
            svg.add(text(position(tick), TOP - 15, "middle", "black", tick + "×"));
        }
        for (int row = 0; row < results.size(); row++) {
            Result result = results.get(row);
            int y = TOP + LINE_HEIGHT * row + LINE_HEIGHT / 4;
            svg.add(text(10, y + 4, "start", "black", labels.get(row)));
            svg.add(format("<path d='M%d %dH%.0f' stroke='%s'/>",
                    AXIS_START, y, position(result.againstReference()), OURS));
            svg.add(dot(result.reference / result.pytorch, y, PYTORCH));
            svg.add(dot(result.againstReference(), y, OURS));
        }
        svg.add("</svg>");
        Files.write(file, svg);
    }

    private static double position(double ratio) {
        return AXIS_START + PIXELS_PER_DECADE * Math.log10(ratio);
    }

    private static String dot(double ratio, int y, String colour) {
        if (Double.isNaN(ratio)) {
            return "";
        }
        return format("<circle cx='%.0f' cy='%d' r='5' fill='%s'/>", position(ratio), y, colour);
    }

    private static String text(double x, int y, String anchor, String colour, String words) {
        return format("<text x='%.0f' y='%d' text-anchor='%s' fill='%s'>%s</text>", x, y, anchor, colour, words);
    }

    private static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
