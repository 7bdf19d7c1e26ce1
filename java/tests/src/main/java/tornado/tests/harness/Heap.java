package tornado.tests.harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.KernelContext;

/**
 * The mutable state that a kernel can reach. Saving and restoring it in place lets the JVM and the device run on the
 * very same objects, so aliases and captured values need no copying.
 */
final class Heap {
    private static final int DIFFERENCES_SHOWN = 8;

    /** An array or a field. {@code save} copies it, and returns what puts the copy back. */
    private record Cell(String name, Element element, int length, IntToLongFunction bits, Saver save) {
    }

    private interface Saver {
        Runnable copy();
    }

    private interface Reflective<T> {
        T get() throws ReflectiveOperationException;
    }

    private final List<Cell> cells = new ArrayList<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Adds all that {@code root} reaches, and says whether any of it is new and mutable. */
    boolean add(String name, Object root) {
        int before = cells.size();
        if (root != null && !(root instanceof KernelContext) && !(root instanceof Enum) && seen.add(root)) {
            visit(name, root);
        }
        return cells.size() > before;
    }

    /** Returns what brings every cell back to its present contents. */
    Runnable save() {
        List<Runnable> restorers = cells.stream().map(cell -> cell.save.copy()).toList();
        return () -> restorers.forEach(Runnable::run);
    }

    long[][] contents() {
        return cells.stream().map(c -> IntStream.range(0, c.length).mapToLong(c.bits).toArray()).toArray(long[][]::new);
    }

    /** Describes the first few values that are not as {@code expected}. */
    List<String> differencesFrom(long[][] expected, int ulps) {
        List<String> differences = new ArrayList<>();
        for (int c = 0; c < cells.size(); c++) {
            Cell cell = cells.get(c);
            for (int i = 0; i < cell.length && differences.size() < DIFFERENCES_SHOWN; i++) {
                long actual = cell.bits.applyAsLong(i);
                if (!cell.element.agree(expected[c][i], actual, ulps)) {
                    differences.add("%s[%d] is %s on the JVM, %s on the device".formatted(cell.name, i,
                            cell.element.value(expected[c][i]), cell.element.value(actual)));
                }
            }
        }
        return differences;
    }

    /** The instance fields that {@code object} holds and that we may read, inherited ones included. */
    static List<Field> fieldsOf(Object object) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    static Object read(Field field, Object object) {
        return reflect(() -> field.get(object));
    }

    private void visit(String name, Object object) {
        Class<?> type = object.getClass();
        if (object instanceof Object[] rows) {
            for (int i = 0; i < rows.length; i++) {
                add(name + "[" + i + "]", rows[i]);
            }
        } else if (type.isArray()) {
            addArray(name, object);
        } else if (object instanceof AtomicInteger atomic) {
            cells.add(new Cell(name, Element.INT, 1, i -> atomic.get(), () -> {
                int value = atomic.get();
                return () -> atomic.set(value);
            }));
        } else if (type.getPackageName().matches("uk\\..*\\.(arrays|collections|matrix|images|volumes)")) {
            addOffHeap(name, object);
        } else {
            fieldsOf(object).forEach(field -> addField(name + "." + field.getName(), field, object));
        }
    }

    private void addArray(String name, Object array) {
        Class<?> type = array.getClass().componentType();
        int length = Array.getLength(array);
        cells.add(new Cell(name, Element.of(type), length, i -> Element.bitsOf(Array.get(array, i)), () -> {
            Object copy = Array.newInstance(type, length);
            System.arraycopy(array, 0, copy, 0, length);
            return () -> System.arraycopy(copy, 0, array, 0, length);
        }));
    }

    private void addOffHeap(String name, Object object) {
        // By reflection, since naming MemorySegment needs --enable-preview on JDK 21.
        ByteBuffer data = reflect(() -> {
            Method segment = object.getClass().getMethod("getSegment");
            return (ByteBuffer) segment.getReturnType().getMethod("asByteBuffer").invoke(segment.invoke(object));
        }).order(ByteOrder.nativeOrder());
        Element element = Element.namedIn(object.getClass().getSimpleName());
        cells.add(new Cell(name, element, data.capacity() / element.bytes, i -> element.read(data, i), () -> {
            byte[] copy = new byte[data.capacity()];
            data.get(0, copy);
            return () -> data.put(0, copy);
        }));
    }

    private void addField(String name, Field field, Object object) {
        if (!field.getType().isPrimitive()) {
            add(name, read(field, object));
        } else if (!Modifier.isFinal(field.getModifiers())) {
            cells.add(new Cell(name, Element.of(field.getType()), 1, i -> Element.bitsOf(read(field, object)), () -> {
                Object value = read(field, object);
                return () -> reflect(() -> {
                    field.set(object, value);
                    return value;
                });
            }));
        }
    }

    private static <T> T reflect(Reflective<T> action) {
        try {
            return action.get();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
