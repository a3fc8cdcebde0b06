package org.nd4j.nativeblas;

import dev.nd4jrust.memory.Gpus;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import jcuda.LogLevel;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;

/** Binds the native methods of JCuda's stock classes to the table of calls. Native code calls both its methods. */
final class JCudaBinding {
    private static final Map<Integer, CudnnCall> BOUND = new ConcurrentHashMap<>();

    private static volatile boolean explainsFailures;

    static {
        // A class literal does not initialise its class, so this loads no other stub.
        Stream.of(JCuda.class, JCublas2.class, JCudnn.class)
                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                .filter(method -> Modifier.isNative(method.getModifiers()))
                .forEach(JCudaBinding::bind);
    }

    private JCudaBinding() {
    }

    /** Each stub library calls this as it loads. Stubs from other releases do too, so its name must stay. */
    static void bind() {
        // Initialising this class has bound the methods. A bad choice of device should fail here, not in a call.
        Gpus.count();
    }

    /** A method that the table lacks stays unbound, and throws {@code UnsatisfiedLinkError}. */
    private static void bind(Method method) {
        CudnnCall call = CudnnCall.find(method.getName().replaceFirst("Native$", ""));
        if (call == null) {
            return;
        }
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        String descriptor = type.erase().toMethodDescriptorString().replace("Ljava/lang/Object;", "L");
        String result = String.valueOf(call.outcome).replace(CudnnCall.STATUS, 'I').replace(CudnnCall.TEXT, 'L');
        String expected = "(" + call.kinds.replaceAll("[a-z]", "L") + ")" + result;
        if (!descriptor.equals(expected) || !Modifier.isStatic(method.getModifiers())) {
            throw new UnsatisfiedLinkError(method + " is not as in JCuda 11.6.1, which has " + expected);
        }
        BOUND.put(call.position, call);
        RustDnn.bind(JCudaBinding.class, method.getDeclaringClass(), method.getName(), type.toMethodDescriptorString(),
                call.position);
    }

    /**
     * Makes a call, and leaves its status or its number in the last of {@code numbers}.
     *
     * @param numbers each argument that is a number; a float as the bits of a double
     * @param objects each other argument
     * @return the call's text
     */
    static String forward(int position, long[] numbers, Object[] objects) {
        CudnnCall call = BOUND.get(position);
        if (call.name.equals("setLogLevel")) {
            explainsFailures = numbers[0] >= LogLevel.LOG_WARNING.ordinal();
        }
        JCudaArguments arguments = new JCudaArguments(call, numbers, objects);
        CudnnFrame frame = CudnnFrame.run(call, arguments.values());
        numbers[objects.length] = frame.number();
        if (frame.number() == 0) {
            arguments.deliver();
        } else if (explainsFailures && frame.text() != null) {
            System.err.println(frame.text());
        }
        return frame.text();
    }
}
