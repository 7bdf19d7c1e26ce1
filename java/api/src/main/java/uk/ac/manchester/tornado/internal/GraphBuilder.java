package uk.ac.manchester.tornado.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoTaskRuntimeException;

/** Collects and checks what a {@code TaskGraph} is told. */
public final class GraphBuilder {
    private final String name;
    private final Set<String> taskIds = new HashSet<>();
    private final List<JavaTask> tasks = new ArrayList<>();
    private final List<Transfer> transfers = new ArrayList<>();
    private final AtomicBoolean hasGrid = new AtomicBoolean();
    private boolean concurrent;

    public GraphBuilder(String name) {
        this.name = Objects.requireNonNull(name, "A task graph needs a name");
    }

    public String name() {
        return name;
    }

    /** Adds a task from its lambda, followed by the arguments. */
    public void addTask(String id, Object[] parameters) {
        if (id == null || parameters[0] == null) {
            throw new TornadoTaskRuntimeException(id == null ? "A task of the graph " + name + " has a null id"
                    : "The lambda of the task " + name + "." + id + " is null");
        }
        if (!taskIds.add(id)) {
            throw new TornadoTaskRuntimeException("The graph " + name + " already has a task named " + id);
        }
        tasks.add(new JavaTask(Platform.utf8(id), parameters[0], Arrays.copyOfRange(parameters, 1, parameters.length)));
    }

    public void addInputs(int mode, Object[] objects) {
        checkMode(mode);
        for (Object object : checked("transferToDevice", objects)) {
            transfers.add(new Transfer(object, mode, false, false));
        }
    }

    public void addOutputs(int mode, Object[] objects) {
        checkMode(mode);
        for (Object object : checked("transferToHost", objects)) {
            if (isScalar(object)) {
                throw new TornadoRuntimeException("A kernel cannot change the " + object.getClass().getSimpleName()
                        + " that the graph " + name + " names as an output. Use an array of one element.");
            }
            transfers.add(new Transfer(object, Transfer.NO_UPLOAD, mode != DataTransferMode.UNDER_DEMAND, false));
        }
    }

    public void addConsumed(Object[] objects) {
        for (Object object : checked("consumeFromDevice", objects)) {
            transfers.add(new Transfer(object, DataTransferMode.UNDER_DEMAND, false, true));
        }
    }

    public Set<Object> transferredObjects() {
        Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());
        transfers.forEach(transfer -> objects.add(transfer.object()));
        return objects;
    }

    public List<Object> outputs() {
        return transfers.stream().filter(each -> each.upload() == Transfer.NO_UPLOAD).map(Transfer::object).toList();
    }

    public void setConcurrent(boolean on) {
        concurrent = on;
    }

    public boolean hasGrid() {
        return hasGrid.get();
    }

    public JavaGraph build() {
        return new JavaGraph(name, tasks, transfers, concurrent, hasGrid);
    }

    /** Java passes a lone {@code float[][]} or {@code Cell[]} as the varargs array itself, yet it is one object. */
    static List<Object> spread(Object[] objects) {
        if (objects == null) {
            return Collections.singletonList(null);
        }
        List<Object> all = new ArrayList<>(Arrays.asList(objects));
        if (objects.getClass() != Object[].class) {
            all.removeAll(Collections.singleton(null));
            all.add(objects);
        }
        return all;
    }

    private List<Object> checked(String call, Object[] objects) {
        List<Object> all = spread(objects);
        if (all.contains(null)) {
            throw new TornadoRuntimeException(
                    "Object " + all.indexOf(null) + " of a call to " + call + " in the graph " + name + " is null");
        }
        return all;
    }

    private void checkMode(int mode) {
        if (mode < DataTransferMode.FIRST_EXECUTION || mode > DataTransferMode.UNDER_DEMAND) {
            throw new TornadoRuntimeException(mode + " is not a DataTransferMode, in the graph " + name);
        }
    }

    private static boolean isScalar(Object object) {
        boolean isAtomic = object instanceof AtomicInteger || object instanceof AtomicLong;
        return object instanceof Number && object.getClass().getClassLoader() == null && !isAtomic
                || object instanceof Boolean || object instanceof Character;
    }
}
