package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.common.Access;

/** The arguments of a prebuilt task, each with what the kernel does to it. */
public class AccessorParameters {
    /**
     * One argument.
     *
     * @param object an array, a boxed scalar, or a {@link KernelContext}, for which the kernel has no parameter
     * @param access what the kernel does to it; writes to an array that is not declared as written are lost
     */
    public record PairAccessor(Object object, Access access) {
    }

    private final PairAccessor[] arguments;

    /** Creates room for that many arguments, each of which must then be {@link #set}. */
    public AccessorParameters(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("A kernel cannot have " + count + " arguments");
        }
        arguments = new PairAccessor[count];
    }

    /** {@return the number of arguments} */
    public int numAccessors() {
        return arguments.length;
    }

    /** {@return an argument, or null if it has not been set} */
    public PairAccessor getAccessor(int index) {
        return arguments[index];
    }

    /** Sets an argument. They count from 0. */
    public void set(int index, Object object, Access access) {
        arguments[index] = new PairAccessor(object, access);
    }
}
