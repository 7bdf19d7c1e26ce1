package tornado.tools;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.api.types.common.PrimitiveStorage;

/** Makes objects for a kernel to be compiled against. Their classes and sizes matter, and their contents do not. */
final class SampleArguments {
    /** By the number of dimensions. With these an int of 1024 is the side of a square in an array of the default. */
    private static final int[][] DEFAULT_SIZES = {{}, {1 << 20}, {1024, 1024}, {128, 128, 128}};
    private static final String DEFAULT_INTEGER = "1024";
    private static final int OBJECTS_IN_AN_ARRAY = 4;

    /** The description is for the report. */
    record Sample(Object value, String description) {
    }

    private final String name;
    private final Set<Class<?>> underConstruction = new HashSet<>();

    private SampleArguments(String name) {
        this.name = name;
    }

    /** The text is the user's value or size, or null for the default. Messages use the name. */
    static Sample of(String name, Class<?> type, String text) {
        return new SampleArguments(name).make(type, text);
    }

    private Sample make(Class<?> type, String text) {
        Object scalar = scalar(MethodType.methodType(type).unwrap().returnType(), text);
        if (scalar != null) {
            return new Sample(scalar, scalar instanceof Character letter ? "" + (int) letter : scalar.toString());
        }
        if (type.isArray()) {
            return array(type, text);
        }
        Constructor<?> sized = constructorOfSizes(type);
        if (sized != null) {
            int[] sizes = sizes(sized.getParameterCount(), text);
            return new Sample(construct(sized, Arrays.stream(sizes).boxed().toArray()), describe(type, sizes));
        }
        if (text != null) {
            throw new UsageException("%s is a %s, which takes no value or size. Give _", name, type.getSimpleName());
        }
        return new Sample(object(type), type.getSimpleName());
    }

    private Object scalar(Class<?> type, String text) {
        String integer = text != null ? text : type == byte.class ? "1" : DEFAULT_INTEGER;
        String real = text != null ? text : "1";
        try {
            return switch (type == HalfFloat.class ? "half" : type.getName()) {
                case "boolean" -> truth(text);
                case "byte" -> Byte.valueOf(integer);
                case "short" -> Short.valueOf(integer);
                case "char" -> Character.valueOf((char) Integer.parseInt(integer));
                case "int" -> Integer.valueOf(integer);
                case "long" -> Long.valueOf(integer);
                case "float" -> Float.valueOf(real);
                case "double" -> Double.valueOf(real);
                case "half" -> new HalfFloat(Float.parseFloat(real));
                default -> null;
            };
        } catch (NumberFormatException e) {
            throw new UsageException("%s is of type %s, and cannot be '%s'", name, type.getSimpleName(), text);
        }
    }

    private static Boolean truth(String text) {
        if (text != null && !text.equals("true") && !text.equals("false")) {
            throw new NumberFormatException();
        }
        return "true".equals(text);
    }

    private Sample array(Class<?> type, String text) {
        Class<?> element = type;
        int rank = 0;
        for (; element.isArray(); element = element.componentType()) {
            rank++;
        }
        if (element.isPrimitive() && rank < DEFAULT_SIZES.length) {
            int[] sizes = sizes(rank, text);
            return new Sample(Array.newInstance(element, sizes), describe(element, sizes));
        }
        int[] length = text == null ? new int[] {OBJECTS_IN_AN_ARRAY} : sizes(1, text);
        Object[] objects = (Object[]) Array.newInstance(type.componentType(), length);
        Arrays.setAll(objects, i -> make(type.componentType(), null).value());
        return new Sample(objects, describe(type.componentType(), length));
    }

    private int[] sizes(int rank, String text) {
        int[] sizes = text == null ? DEFAULT_SIZES[rank] : CompileCommand.sizes(name, text);
        if (sizes.length != rank) {
            throw new UsageException("%s takes a size such as %s, not '%s'", name, join(DEFAULT_SIZES[rank]), text);
        }
        return sizes;
    }

    /** The API's arrays and containers all have one. A vector such as Int2 has one that takes its lanes. */
    private static Constructor<?> constructorOfSizes(Class<?> type) {
        boolean isContainer = PrimitiveStorage.class.isAssignableFrom(type)
                && !type.getPackageName().endsWith(".vectors");
        if (!isContainer && !TornadoNativeArray.class.isAssignableFrom(type)) {
            return null;
        }
        return Arrays.stream(type.getConstructors()).filter(each -> each.getParameterCount() > 0)
                .filter(each -> Arrays.stream(each.getParameterTypes()).allMatch(int.class::equals)).findAny()
                .orElse(null);
    }

    /** Of the user's constructors, that with the most parameters is the likeliest to leave no field null. */
    private Object object(Class<?> type) {
        if (type.isEnum() && type.getEnumConstants().length > 0) {
            return type.getEnumConstants()[0];
        }
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new UsageException("%s needs a %s, which is abstract. Compile a method that passes the object",
                    name, type.getName());
        }
        if (!underConstruction.add(type)) {
            return null;
        }
        boolean isLibrary = type.getClassLoader() == null
                || type.getName().startsWith(KernelContext.class.getPackageName());
        Comparator<Constructor<?>> fewest = Comparator.comparingInt(Constructor::getParameterCount);
        Constructor<?> constructor = Arrays.stream(isLibrary ? type.getConstructors() : type.getDeclaredConstructors())
                .min((isLibrary ? fewest : fewest.reversed()).thenComparing(Constructor::toString))
                .orElseThrow(() -> new UsageException("%s needs a %s, which has no constructor", name, type.getName()));
        Object[] values = Arrays.stream(constructor.getParameterTypes()).map(part -> make(part, null).value())
                .toArray();
        underConstruction.remove(type);
        return construct(constructor, values);
    }

    private Object construct(Constructor<?> constructor, Object[] values) {
        try {
            constructor.trySetAccessible();
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new UsageException("cannot make a %s for %s: %s", constructor.getName(), name,
                    e instanceof InvocationTargetException ? e.getCause() : e);
        }
    }

    private static String describe(Class<?> type, int[] sizes) {
        return type.getSimpleName() + "[" + join(sizes) + "]";
    }

    private static String join(int[] sizes) {
        return Arrays.stream(sizes).mapToObj(Integer::toString).collect(joining("x"));
    }
}
