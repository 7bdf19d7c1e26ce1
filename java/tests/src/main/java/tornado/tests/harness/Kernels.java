package tornado.tests.harness;

import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task1;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task5;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task6;

/** Starts a test: {@code kernel(Saxpy::run, x, y, 2f).check()}. */
public final class Kernels {
    private Kernels() {
    }

    public static KernelRun kernel(Task code) {
        return new KernelRun(code, code::apply, (graph, id) -> graph.task(id, code));
    }

    public static <A> KernelRun kernel(Task1<A> code, A a) {
        return new KernelRun(code, () -> code.apply(a), (graph, id) -> graph.task(id, code, a), a);
    }

    public static <A, B> KernelRun kernel(Task2<A, B> code, A a, B b) {
        return new KernelRun(code, () -> code.apply(a, b), (graph, id) -> graph.task(id, code, a, b), a, b);
    }

    public static <A, B, C> KernelRun kernel(Task3<A, B, C> code, A a, B b, C c) {
        return new KernelRun(code, () -> code.apply(a, b, c), (graph, id) -> graph.task(id, code, a, b, c), a, b, c);
    }

    public static <A, B, C, D> KernelRun kernel(Task4<A, B, C, D> code, A a, B b, C c, D d) {
        return new KernelRun(code, () -> code.apply(a, b, c, d),
                (graph, id) -> graph.task(id, code, a, b, c, d), a, b, c, d);
    }

    public static <A, B, C, D, E> KernelRun kernel(Task5<A, B, C, D, E> code, A a, B b, C c, D d, E e) {
        return new KernelRun(code, () -> code.apply(a, b, c, d, e),
                (graph, id) -> graph.task(id, code, a, b, c, d, e), a, b, c, d, e);
    }

    public static <A, B, C, D, E, F> KernelRun kernel(Task6<A, B, C, D, E, F> code, A a, B b, C c, D d, E e, F f) {
        return new KernelRun(code, () -> code.apply(a, b, c, d, e, f),
                (graph, id) -> graph.task(id, code, a, b, c, d, e, f), a, b, c, d, e, f);
    }
}
