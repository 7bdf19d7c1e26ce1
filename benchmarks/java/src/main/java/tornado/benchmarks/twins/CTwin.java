package tornado.benchmarks.twins;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

import tornado.benchmarks.suite.Data;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Workload;

/** A hand-written C function, bound to a workload's off-heap arrays and to native copies of its Java arrays. */
public final class CTwin implements Runnable {
    private final CCompiler compiler;
    private final Workload workload;
    private final Map<Data, MemorySegment> arrays = new LinkedHashMap<>();
    private final MethodHandle function;

    /** Poisons the workload, and builds and loads the entry's twin. */
    public CTwin(CCompiler compiler, Entry entry, Workload workload) {
        this.compiler = compiler;
        this.workload = workload;
        workload.poison();
        Object[] arguments = workload.arguments().stream()
                .map(value -> value instanceof Data data ? arrays.computeIfAbsent(data, Data::toNative) : value)
                .toArray();
        MemoryLayout[] parameters = Stream.of(arguments).map(CTwin::layoutOf).toArray(MemoryLayout[]::new);
        MethodHandle unbound = compiler.build(entry).bind(entry.id(), FunctionDescriptor.ofVoid(parameters));
        function = MethodHandles.insertArguments(unbound, 0, arguments);
    }

    /** Gives the arrays that are updated in place their first contents. */
    public void restore() {
        arrays.forEach(Data::restore);
    }

    @Override
    public void run() {
        try {
            function.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call the " + compiler + " twin", e);
        }
    }

    /** Throws unless the results are right. */
    public void check() {
        arrays.forEach((data, memory) -> {
            if (data.isResult()) {
                data.copyFrom(memory);
            }
        });
        workload.check("the " + compiler + " twin");
    }

    private static MemoryLayout layoutOf(Object argument) {
        return switch (argument) {
            case Integer whole -> ValueLayout.JAVA_INT;
            case Long whole -> ValueLayout.JAVA_LONG;
            case Float real -> ValueLayout.JAVA_FLOAT;
            case Double real -> ValueLayout.JAVA_DOUBLE;
            default -> ValueLayout.ADDRESS;
        };
    }
}
