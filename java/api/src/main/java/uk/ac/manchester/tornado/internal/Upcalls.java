package uk.ac.manchester.tornado.internal;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

import tornado.cuda.LibraryProvider;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.exceptions.TornadoInternalError;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Everything that the native library calls, by name. */
final class Upcalls {
    private Upcalls() {
    }

    static String text(byte[] utf8) {
        return new String(utf8, StandardCharsets.UTF_8);
    }

    static void log(boolean toStandardError, byte[] utf8) {
        Output.print(toStandardError, text(utf8));
    }

    static void print(boolean toStandardError, byte[][] message, long[] values) {
        Output.print(toStandardError, format(message, values));
    }

    static String format(byte[][] message, long[] values) {
        return Messages.format(Locale.getDefault(Locale.Category.FORMAT), message, values);
    }

    static Object newArray(Class<?> type, long[] values) {
        return Messages.newArray(type, values);
    }

    static String faultMessage(byte[][] message, long[] values, byte[] remark) {
        String text = message[0].length == 0 ? null : Messages.format(Locale.ROOT, message, values);
        if (remark.length == 0) {
            return text;
        }
        return text == null ? text(remark) : text + " (" + text(remark) + ")";
    }

    static void locate(Throwable fault, byte[][] frames) {
        Messages.prependFrames(fault, frames);
    }

    static Error internalError(byte[] message) {
        return new TornadoInternalError("%s", text(message));
    }

    /** Returns the path of the copy, which goes into the cache if {@code file} is empty. */
    static byte[] unpackLlvm(byte[] file) throws IOException {
        if (file.length == 0) {
            return Platform.utf8(PackedLlvm.unpackIntoCache().toString());
        }
        PackedLlvm.unpackInto(text(file));
        return file;
    }

    static byte[] whyUnpackingFailed(Throwable problem) {
        return Platform.utf8(problem.getClass() == IOException.class ? problem.getMessage() : problem.toString());
    }

    static byte[] describeOrThrow(Throwable problem) {
        if (problem instanceof VirtualMachineError fatal) {
            throw fatal;
        }
        return Platform.utf8(problem.getCause() == null ? problem.toString() : problem + ": " + problem.getCause());
    }

    static Class<?> findClass(Class<?> from, String name) throws ClassNotFoundException {
        return Class.forName(name.replace('/', '.'), false, (from == null ? Upcalls.class : from).getClassLoader());
    }

    static byte[] classFile(Class<?> type) {
        return ClassFiles.read(type);
    }

    static Object[] arraysIn(Object object) {
        if (Reachable.isArray(object)) {
            return new Object[] {object};
        }
        List<Object> arrays = new ArrayList<>();
        for (Object part : Reachable.from(object)) {
            if (Reachable.isArray(part)) {
                arrays.add(part);
            }
        }
        return arrays.toArray();
    }

    static Object snapshotRows(Object matrix) {
        return new RowSnapshot((Object[]) matrix);
    }

    static boolean rowsAreCurrent(Object snapshot) {
        return ((RowSnapshot) snapshot).isCurrent();
    }

    static boolean sharesRows(Object snapshot, Object other) {
        return ((RowSnapshot) snapshot).shares(other);
    }

    static void copyRows(Object snapshot, long offset, ByteBuffer buffer, boolean toRows) {
        ((RowSnapshot) snapshot).copy(offset, buffer, toRows);
    }

    static boolean holdsKernelContext(Object object) {
        return Reachable.from(object).stream().anyMatch(KernelContext.class::isInstance);
    }

    static Object scopeOf(Object array) {
        return ((TornadoNativeArray) array).getSegment().scope();
    }

    static boolean isAlive(Object scope) {
        return ((MemorySegment.Scope) scope).isAlive();
    }

    static boolean collectPlans() {
        return OpenPlan.collect();
    }

    static void run(JavaTask task) {
        Output.flush();
        Arities.apply(task.code(), task.arguments());
    }

    static boolean hasLibraryProvider(Object launch) {
        return ((LibraryLaunch) launch).provider() != null;
    }

    static Object openLibrary(Object launch, int backend, int device) {
        return ((LibraryLaunch) launch).open(NativeDevice.of(DeviceFacts.of(new long[] {backend, device})));
    }

    static long[] prepareLibrary(Object session, Object launch) {
        return new long[] {((LibraryLaunch) launch).prepare((LibraryProvider.Session) session)};
    }

    static void enqueueLibrary(Object session, Object launch, long[] addresses, long workspace, long stream) {
        ((LibraryProvider.Session) session).enqueue(((LibraryLaunch) launch).callOn(addresses, workspace, stream));
    }

    static void closeLibrary(Object session) {
        try {
            ((LibraryProvider.Session) session).close();
        } catch (RuntimeException e) {
            System.err.println("[tornado] warning: a library's session could not be closed: " + e);
        }
    }
}
