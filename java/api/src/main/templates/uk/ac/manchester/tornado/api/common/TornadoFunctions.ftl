<#include "/common.ftli">
<@pp.dropOutputFile/>
<@javaFile "TornadoFunctions">
/** The shapes of method that a task can run, one for each number of arguments. */
public class TornadoFunctions {
    /** Creates an instance, which has no state. */
    public TornadoFunctions() {
    }

    /** A kernel with no arguments. */
    @FunctionalInterface
    public interface Task {
        /** Runs the kernel on the JVM. */
        void apply();
    }
    <#list 1..20 as arity>

    /** A kernel with ${arity} argument${(arity > 1)?then("s", "")}. */
    @FunctionalInterface
    public interface Task${arity}<${each(1..arity, "T@")}> {
        /** Runs the kernel on the JVM. */
        void apply(${each(1..arity, "T@ arg@")});
    }

    /** A library operation with ${arity} argument${(arity > 1)?then("s", "")}. */
    @FunctionalInterface
    public interface LibraryTask${arity}<${each(1..arity, "T@")}> {
        /** {@return a description of the call with these arguments} */
        LibraryTaskDescriptor apply(${each(1..arity, "T@ arg@")});
    }
    </#list>
}
</@javaFile>
