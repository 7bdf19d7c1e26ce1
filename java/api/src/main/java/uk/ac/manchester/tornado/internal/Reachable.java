package uk.ac.manchester.tornado.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;

import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Finds what an object holds. */
final class Reachable {
    private Reachable() {
    }

    /** Returns the object and all that its fields and elements lead to, but for the rows of a matrix. */
    static List<Object> from(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Object> found = new ArrayList<>(List.of(root));
        Map<Class<?>, long[]> fields = new HashMap<>();
        seen.add(root);
        for (int i = 0; i < found.size(); i++) {
            for (Object part : partsOf(found.get(i), fields)) {
                if (part != null && seen.add(part)) {
                    found.add(part);
                }
            }
        }
        return found;
    }

    static boolean isFlatArray(Object object) {
        return object instanceof TornadoNativeArray || isArrayOfPrimitives(object.getClass());
    }

    /** Returns whether the object can have a device buffer. */
    static boolean isArray(Object object) {
        Class<?> type = object.getClass();
        while (type.isArray()) {
            type = type.componentType();
        }
        return type.isPrimitive() || object instanceof TornadoNativeArray;
    }

    /** Returns the bytes of one element of a flat array. */
    static int elementSize(Object array) {
        return switch (array.getClass().getName()) {
            case "[Z", "[B" -> Byte.BYTES;
            case "[C", "[S" -> Short.BYTES;
            case "[I", "[F" -> Integer.BYTES;
            case "[J", "[D" -> Long.BYTES;
            default -> ((TornadoNativeArray) array).getElementSize();
        };
    }

    private static boolean isArrayOfPrimitives(Class<?> type) {
        return type.isArray() && type.componentType().isPrimitive();
    }

    private static Object[] partsOf(Object object, Map<Class<?>, long[]> knownFields) {
        if (object instanceof Object[] elements) {
            return isArray(object) ? new Object[0] : elements;
        }
        long[] fields = knownFields.get(object.getClass());
        if (fields == null) {
            fields = isFlatArray(object) || isOpaque(object) ? new long[0] : Natives.referenceFieldsOf(object);
            knownFields.put(object.getClass(), fields);
        }
        Object[] parts = new Object[fields.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = Natives.readReference(object, fields[i]);
        }
        return parts;
    }

    /** Most of the JDK's objects lead to the whole heap, and to nothing that a kernel can use. */
    private static boolean isOpaque(Object object) {
        if (object instanceof ClassLoader || object instanceof Thread) {
            return true;
        }
        // Other threads update these, so no transfer may put an older copy over their elements.
        if (object instanceof AtomicIntegerArray || object instanceof AtomicLongArray) {
            return true;
        }
        String home = object.getClass().getPackageName();
        boolean isContainer = home.equals("java.util") || home.equals("java.util.function")
                || home.equals("java.util.concurrent.atomic");
        return object.getClass().getClassLoader() == null && !isContainer;
    }
}
