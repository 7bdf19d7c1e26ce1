package uk.ac.manchester.tornado.internal;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.AccessorParameters.PairAccessor;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.exceptions.TornadoInternalError;
import uk.ac.manchester.tornado.api.exceptions.TornadoTaskRuntimeException;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** A kernel in a file, which takes a lambda's place in a task. Native code reads the fields by name. */
public record PrebuiltKernel(byte[] file, byte[] source, byte[] entry, int[] atomics, Object[] arguments) {
    /** The type is a JVM descriptor. */
    private record Scalar(char type, long bits) {
    }

    private record Context() {
    }

    private record ArrayArgument(Object array, boolean written, int length, int lengthOffset, int headerBytes) {
    }

    /** Returns the kernel and then its arguments, for {@link GraphBuilder#addTask}. The task is "graph.task". */
    public static Object[] taskParameters(String task, String entry, String file, AccessorParameters accessors,
            int[] atomics) {
        if (entry == null || file == null || accessors == null) {
            throw new TornadoTaskRuntimeException("The task " + task + " has a null entry point, file or accessors");
        }
        List<Object> parameters = new ArrayList<>();
        List<Object> arguments = new ArrayList<>();
        for (int i = 0; i < accessors.numAccessors(); i++) {
            String name = "Argument " + i + " of the task " + task;
            PairAccessor accessor = accessors.getAccessor(i);
            if (accessor == null || accessor.object() == null || accessor.access() == null) {
                throw new TornadoTaskRuntimeException(name + " has not been given an object and an access");
            }
            parameters.add(accessor.object());
            arguments.add(describe(name, accessor));
        }
        parameters.addFirst(new PrebuiltKernel(Platform.utf8(file), read(task, file), Platform.utf8(entry),
                atomics == null ? null : atomics.clone(), arguments.toArray()));
        return parameters.toArray();
    }

    private static byte[] read(String task, String file) {
        try {
            return Files.readAllBytes(Path.of(file));
        } catch (IOException | InvalidPathException e) {
            throw new TornadoInternalError("Cannot read %s, the file of the task %s: %s", file, task, e);
        }
    }

    private static Object describe(String name, PairAccessor accessor) {
        boolean written = (accessor.access().position & Access.WRITE_ONLY.position) != 0;
        int header = (int) TornadoNativeArray.ARRAY_HEADER;
        return switch (accessor.object()) {
            case KernelContext context -> new Context();
            case Boolean value -> new Scalar('B', value ? 1 : 0);
            case Byte value -> new Scalar('B', value);
            case Short value -> new Scalar('S', value);
            case Character value -> new Scalar('S', value);
            case HalfFloat value -> new Scalar('S', value.getHalfFloatValue());
            case Integer value -> new Scalar('I', value);
            case Long value -> new Scalar('J', value);
            case Float value -> new Scalar('F', Integer.toUnsignedLong(Float.floatToRawIntBits(value)));
            case Double value -> new Scalar('D', Double.doubleToRawLongBits(value));
            case TornadoNativeArray array -> new ArrayArgument(array, written, array.getSize(), 0, header);
            // HotSpot has the length after the class pointer, which is compressed in a header of 16 bytes.
            case Object array when Reachable.isFlatArray(array) ->
                new ArrayArgument(array, written, Array.getLength(array), header == 16 ? 12 : header - 8, header);
            case Object other -> throw new TornadoTaskRuntimeException(name + " is a " + other.getClass().getTypeName()
                    + ", but a prebuilt kernel takes scalars and arrays of one dimension. Pass the array in it.");
        };
    }
}
