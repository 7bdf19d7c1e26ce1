package uk.ac.manchester.tornado.api.types;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.api.utils.TornadoAPIUtils;

/** Drives the classes of a generated family alike, through reflection, with every element seen as a double. */
final class Families {
    private Families() {
    }

    static Class<?> named(String name) {
        try {
            return Class.forName(Families.class.getPackageName() + "." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    static Object create(Class<?> type, int... sizes) {
        Class<?>[] parameters = new Class<?>[sizes.length];
        Arrays.fill(parameters, int.class);
        try {
            return type.getConstructor(parameters).newInstance(Arrays.stream(sizes).boxed().toArray());
        } catch (ReflectiveOperationException e) {
            throw unwrapped(e);
        }
    }

    /** Calls the public method, static or not, whose parameters have exactly the classes of the arguments. */
    static Object call(Object target, String name, Object... arguments) {
        Class<?>[] parameters = Arrays.stream(arguments)
                .map(argument -> TornadoAPIUtils.toUnboxedPrimitiveClass(argument.getClass())).toArray(Class<?>[]::new);
        try {
            return target.getClass().getMethod(name, parameters).invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw unwrapped(e);
        }
    }

    /** Sets element i of a vector or native array to {@code value(i)}, and returns it. */
    static Object filled(Object target, IntToDoubleFunction value) {
        for (int i = 0; i < count(target); i++) {
            call(target, "set", i, like(call(target, "get", i), value.applyAsDouble(i)));
        }
        return target;
    }

    /** Returns the elements of a vector or native array, or a scalar as the only one. */
    static double[] values(Object source) {
        if (TornadoAPIUtils.isBoxedPrimitive(source)) {
            return new double[] {number(source)};
        }
        return IntStream.range(0, count(source)).mapToDouble(i -> number(call(source, "get", i))).toArray();
    }

    static double[] sequence(int count, IntToDoubleFunction value) {
        return IntStream.range(0, count).mapToDouble(value).toArray();
    }

    static double number(Object element) {
        return switch (element) {
            case HalfFloat half -> half.getFloat32();
            case Character character -> character;
            default -> ((Number) element).doubleValue();
        };
    }

    /** Returns the value as an element of the example's type. */
    static Object like(Object example, double value) {
        return switch (example.getClass().getSimpleName()) {
            case "HalfFloat" -> new HalfFloat((float) value);
            case "Byte" -> (byte) value;
            case "Character" -> (char) value;
            case "Short" -> (short) value;
            case "Integer" -> (int) value;
            case "Long" -> (long) value;
            case "Float" -> (float) value;
            default -> value;
        };
    }

    private static int count(Object target) {
        return (int) call(target, target instanceof TornadoNativeArray ? "getSize" : "size");
    }

    private static RuntimeException unwrapped(ReflectiveOperationException e) {
        return e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
}
