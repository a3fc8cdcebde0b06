package dev.nd4jrust;

import dev.nd4jrust.array.NDArray;
import dev.nd4jrust.compression.CodecTable;
import dev.nd4jrust.graph.PlanningFactory;
import dev.nd4jrust.memory.Gpus;
import java.util.List;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.nd4j.nativeblas.Nd4jCpu;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustRuntime;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service through which ND4J finds this backend. */
public final class RustBackend extends Nd4jBackend {
    /** Above nd4j-native's default of 0. Setting {@code BACKEND_PRIORITY_CPU} higher than this reverses the choice. */
    private static final int PRIORITY = 50;

    private static final String DISABLE_HELPERS = "org.eclipse.deeplearning4j.helpers.disable";

    /** Whoever sets {@code native.ops} wants to put it under another backend's classes, so that backend goes first. */
    @Override
    public int getPriority() {
        return System.getProperty(Nd4j.NATIVE_OPS) == null ? PRIORITY : -1;
    }

    /** Lets the loader's and the device's errors through: ND4J would report only that it had found no backend. */
    @Override
    public boolean isAvailable() {
        Settings.checkNativeVariables();
        Thread linker = new Thread(RustBackend::linkLargeClasses, "nd4j-rust-loader");
        linker.setDaemon(true);
        linker.start();
        RustLibrary.load();
        Gpus.synchronise();
        return true;
    }

    /**
     * ND4J soon needs these, whose many methods take 10 ms each to load and verify. Asking for constructors does that
     * without running an initialiser, so this neither waits for the library nor repeats its errors.
     */
    private static void linkLargeClasses() {
        Nd4jCpu.class.getConstructors();
        NDArray.class.getConstructors();
    }

    @Override
    public boolean canRun() {
        return true;
    }

    @Override
    public boolean allowsOrder() {
        return false;
    }

    @Override
    public Resource getConfigurationResource() {
        return new ClassPathResource("/dev/nd4jrust/backend.properties", RustBackend.class.getClassLoader());
    }

    @Override
    public Class<?> getNDArrayClass() {
        return NDArray.class;
    }

    @Override
    public Environment getEnvironment() {
        return RustEnvironment.INSTANCE;
    }

    @Override
    public String buildInfo() {
        return RustRuntime.describe(Gpus.current());
    }

    /** ND4J calls this once it has started on this backend, so it is also where DL4J's fused layers are turned on. */
    @Override
    public void logBackendInit() {
        System.getProperties().putIfAbsent(DISABLE_HELPERS, "false");
        PlanningFactory.install();
        List<Nd4jBackend> others = OtherBackends.list();
        // Only another backend's codec or a fat jar's builder can displace ours, and the table is slow to make.
        if (!others.isEmpty() || RustBackend.class.getProtectionDomain() == Nd4jBackend.class.getProtectionDomain()) {
            CodecTable.restore();
        }
        if (Boolean.parseBoolean(System.getProperty(ND4JSystemProperties.LOG_INITIALIZATION, "true"))) {
            log(others);
        }
    }

    private void log(List<Nd4jBackend> others) {
        Logger logger = LoggerFactory.getLogger(RustBackend.class);
        logger.info(buildInfo());
        for (String reason : RustLibrary.passedOver()) {
            logger.info("Passed over {}", reason);
        }
        if (!others.isEmpty()) {
            logger.warn("nd4j-rust is used in place of {}. The environment variable BACKEND_PRIORITY_CPU=100 prefers "
                    + "nd4j-native", others);
        }
    }
}
