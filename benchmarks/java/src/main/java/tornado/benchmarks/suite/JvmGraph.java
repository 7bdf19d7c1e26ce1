package tornado.benchmarks.suite;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Stream;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.common.TaskPackage;

/** A graph that calls each task's method on the JVM as soon as it is added. */
final class JvmGraph extends TaskGraph {
    JvmGraph() {
        super(Workload.GRAPH);
    }

    @Override
    public TaskGraph addTask(TaskPackage task) {
        Object[] parameters = task.getTaskParameters();
        Method apply = Stream.of(parameters[0].getClass().getInterfaces()).flatMap(type -> Stream.of(type.getMethods()))
                .filter(method -> method.getName().equals("apply")).findFirst().orElseThrow();
        try {
            apply.invoke(parameters[0], Arrays.copyOfRange(parameters, 1, parameters.length));
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("the task " + task.getId() + " throws " + e.getCause(), e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return this;
    }
}
