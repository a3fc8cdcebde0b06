package dev.nd4jrust.exec;

import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** Finds who called the executioner. That takes about a microsecond, so ask only when nothing else tells. */
final class Callers {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private Callers() {
    }

    /** The nearest class on the stack that is neither in this package nor one of Java's collections. */
    static String nearest() {
        return WALKER.walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass)
                .filter(owner -> !isOurs(owner) && !owner.getPackageName().equals("java.util"))
                .findFirst())
                .map(Class::getName)
                .orElse("");
    }

    /** The method of {@link NDBase} or its siblings that passed an op to {@code Nd4j.exec}, or null. */
    static StackWalker.StackFrame wrapper() {
        StackWalker.StackFrame caller = WALKER.walk(frames -> frames
                .filter(frame -> !isOurs(frame.getDeclaringClass()) && frame.getDeclaringClass() != Nd4j.class)
                .findFirst())
                .orElse(null);
        boolean wraps = caller != null
                && caller.getDeclaringClass().getPackageName().equals(NDBase.class.getPackageName());
        return wraps ? caller : null;
    }

    /** Whether the caller is a wrapper of this name. */
    static boolean isWrapper(String name) {
        StackWalker.StackFrame wrapper = wrapper();
        return wrapper != null && wrapper.getMethodName().equals(name);
    }

    /** Whether the call comes straight from a class, and there from a method of this name. */
    static boolean isIn(Class<?> owner, String method) {
        return WALKER.walk(frames -> frames
                .dropWhile(frame -> isOursOrAnOp(frame.getDeclaringClass()))
                .takeWhile(frame -> frame.getDeclaringClass() == owner)
                .anyMatch(frame -> frame.getMethodName().equals(method)));
    }

    private static boolean isOursOrAnOp(Class<?> owner) {
        return isOurs(owner) || owner.getPackageName().startsWith("org.nd4j.linalg.api.ops");
    }

    private static boolean isOurs(Class<?> owner) {
        return owner.getPackageName().equals(Callers.class.getPackageName());
    }
}
