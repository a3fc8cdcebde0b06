package dev.nd4jrust.profile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The stack that made something, innermost frame first, and the label that its thread had. */
final class Site {
    private static final StackTraceElement UNKNOWN = new StackTraceElement("", "", null, -1);

    /** Stands for all the stacks that a full ledger has no room for. */
    static final Site OTHERS = new Site(List.of(UNKNOWN), "");

    private static final int MOST_FRAMES = 128;
    private static final int PRINTED_CALLERS = 4;

    /** The starts of class names. This project's own programs are users like any other. */
    private static final Pattern BACKEND = Pattern.compile("dev\\.nd4jrust\\.(?!examples|benchmarks|tests)");
    private static final Pattern ND4J_AND_JDK = Pattern.compile("(org\\.nd4j|java|jdk|sun)\\.");
    private static final Pattern DL4J = Pattern.compile("org\\.(deeplearning4j|datavec)\\.");

    /** In the folded format, one parts frames and the other starts a comment. */
    private static final Pattern FOLDED_SYNTAX = Pattern.compile("[;#]");

    private static final String ORANGE = "_[k]";
    private static final String AQUA = "_[i]";

    private final List<StackTraceElement> frames;
    private final String label;
    private final int hash;

    private Site(List<StackTraceElement> frames, String label) {
        this.frames = frames;
        this.label = label;
        hash = 31 * frames.hashCode() + label.hashCode();
    }

    /** Of the backend's frames at the top, only the one through which it was entered is kept. */
    static Site of(StackTraceElement[] stack, String label) {
        int first = 0;
        while (first + 1 < stack.length && isIn(BACKEND, stack[first + 1])) {
            first++;
        }
        int end = Math.min(stack.length, first + MOST_FRAMES);
        return first == end ? OTHERS : new Site(List.of(Arrays.copyOfRange(stack, first, end)), label);
    }

    private static boolean isIn(Pattern packages, StackTraceElement frame) {
        return packages.matcher(frame.getClassName()).lookingAt();
    }

    /** The innermost line of the user's own code; or of DL4J's, on a thread that DL4J started. */
    StackTraceElement line() {
        return frames.get(linePosition());
    }

    private int linePosition() {
        return positionOf(Site::isUsers).orElse(positionOf(frame -> isIn(DL4J, frame)).orElse(0));
    }

    private OptionalInt positionOf(Predicate<StackTraceElement> wanted) {
        return IntStream.range(0, frames.size()).filter(position -> wanted.test(frames.get(position))).findFirst();
    }

    private static boolean isUsers(StackTraceElement frame) {
        return !isIn(BACKEND, frame) && !isIn(ND4J_AND_JDK, frame) && !isIn(DL4J, frame);
    }

    String label() {
        return label;
    }

    Site lineOnly() {
        return new Site(List.of(line()), "");
    }

    static String describe(StackTraceElement frame) {
        String method = frame.getClassName() + "." + frame.getMethodName();
        if (frame.equals(UNKNOWN)) {
            return "other lines";
        }
        String file = frame.getFileName() == null ? "Unknown Source" : frame.getFileName();
        String number = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
        return Reports.printable(method + "(" + file + number + ")");
    }

    /** What the line called, and its first few callers. */
    List<String> surroundings() {
        List<String> lines = new ArrayList<>();
        int position = linePosition();
        if (position > 0) {
            lines.add("calling " + describe(frames.get(position - 1)));
        }
        frames.stream().skip(position + 1L).limit(PRINTED_CALLERS)
                .forEach(frame -> lines.add("from " + describe(frame)));
        return lines;
    }

    /**
     * The frames from the root, in the folded format. None ends in a bare number, which would be read as a count. If
     * {@code coloured}, each has the mark by which inferno tells the user's code from the libraries'.
     */
    String folded(boolean coloured) {
        List<String> names = new ArrayList<>();
        if (!label.isEmpty()) {
            names.add("op(" + label + ")");
        }
        for (StackTraceElement frame : frames) {
            String simpleName = frame.getClassName().substring(frame.getClassName().lastIndexOf('.') + 1);
            String number = frame.getLineNumber() < 0 ? "?" : Integer.toString(frame.getLineNumber());
            String name = simpleName + "." + frame.getMethodName() + ":" + number;
            String colour = isUsers(frame) ? ORANGE : AQUA;
            names.add((frame.equals(UNKNOWN) ? "(other lines)" : name) + (coloured ? colour : ""));
        }
        Collections.reverse(names);
        names.replaceAll(name -> Reports.escape(FOLDED_SYNTAX, Reports.printable(name)));
        return String.join(";", names);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Site && frames.equals(((Site) other).frames) && label.equals(((Site) other).label);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return frames.stream().map(frame -> "\tat " + describe(frame) + "\n").collect(Collectors.joining());
    }
}
