package dev.nd4jrust;

import java.util.ArrayList;
import java.util.List;
import org.nd4j.common.config.ND4JClassLoading;
import org.nd4j.linalg.factory.Nd4jBackend;

/** The backends that share the class path with this one. Asking about them starts neither them nor ND4J. */
public final class OtherBackends {
    private OtherBackends() {
    }

    /** Returns whether ND4J prefers one of them to this backend. */
    public static boolean oneIsPreferred() {
        int ours = new RustBackend().getPriority();
        return list().stream().anyMatch(backend -> backend.getPriority() > ours);
    }

    static List<Nd4jBackend> list() {
        List<Nd4jBackend> others = new ArrayList<>();
        for (Nd4jBackend backend : ND4JClassLoading.loadService(Nd4jBackend.class)) {
            if (!(backend instanceof RustBackend)) {
                others.add(backend);
            }
        }
        return others;
    }
}
