package tornado.tools;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import uk.ac.manchester.tornado.api.common.TornadoFunctions;

/** A method that the user has named as a kernel. */
record KernelMethod(Method method) {
    /** Takes {@code Class#method} or {@code Class#method(Type,Type)}. */
    static KernelMethod named(String text) {
        String[] parts = text.replace(" ", "").split("#", -1);
        if (parts.length != 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
            throw new UsageException("'%s' is not of the form CLASS#METHOD", text);
        }
        List<Method> all = Arrays.stream(load(parts[0]).getDeclaredMethods()).filter(each -> !each.isSynthetic())
                .toList();
        List<Method> matches = all.stream()
                .filter(each -> each.getName().equals(parts[1]) || signature(each).equals(parts[1])).toList();
        if (matches.isEmpty()) {
            throw new UsageException("%s has no method %s. It has: %s", parts[0], parts[1], signatures(all));
        }
        if (matches.size() > 1) {
            throw new UsageException("%s is overloaded. Name one of: %s", text, signatures(matches));
        }
        return new KernelMethod(matches.getFirst());
    }

    /** The receiver, if there is one, comes last, so that the others have the numbers that the user sees. */
    List<Class<?>> inputs() {
        List<Class<?>> types = new ArrayList<>(List.of(method.getParameterTypes()));
        if (hasReceiver()) {
            types.add(method.getDeclaringClass());
        }
        return types;
    }

    boolean hasReceiver() {
        return !Modifier.isStatic(method.getModifiers());
    }

    /** Returns what {@code Class::method} or {@code receiver::method} would be in a call to {@code task}. */
    Object asLambda(Object receiver) {
        Class<?> owner = method.getDeclaringClass();
        MethodType own = MethodType.methodType(void.class, method.getParameterTypes()).wrap()
                .changeReturnType(void.class);
        MethodType factory = MethodType.methodType(taskType(), hasReceiver() ? List.of(owner) : List.of());
        try {
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
            MethodHandle create = LambdaMetafactory
                    .metafactory(lookup, "apply", factory, own.erase(), lookup.unreflect(method), own).getTarget();
            return hasReceiver() ? create.invoke(receiver) : create.invoke();
        } catch (Throwable e) {
            throw new UsageException("%s cannot be a task: %s", this, e);
        }
    }

    @Override
    public String toString() {
        return method.getDeclaringClass().getName() + "#" + signature(method);
    }

    private Class<?> taskType() {
        int count = method.getParameterCount();
        try {
            return Class.forName(TornadoFunctions.class.getName() + "$Task" + (count == 0 ? "" : count));
        } catch (ClassNotFoundException e) {
            throw new UsageException("%s has %s parameters, which is more than a task may have", this, count);
        }
    }

    /** A nested class may be written with a dot. */
    private static Class<?> load(String name) {
        for (String candidate = name;; candidate = candidate.replaceFirst("\\.(?=[^.]*$)", "\\$")) {
            try {
                return Class.forName(candidate, false, KernelMethod.class.getClassLoader());
            } catch (ClassNotFoundException e) {
                if (!candidate.contains(".")) {
                    throw new UsageException("there is no class %s on the class path. Compile it, and give -cp", name);
                }
            }
        }
    }

    private static String signature(Method method) {
        return Arrays.stream(method.getParameterTypes()).map(Class::getSimpleName)
                .collect(joining(",", method.getName() + "(", ")"));
    }

    private static String signatures(List<Method> methods) {
        return methods.isEmpty() ? "none"
                : methods.stream().map(KernelMethod::signature).sorted().collect(joining(" "));
    }
}
