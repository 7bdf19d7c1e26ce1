<#include "/common.ftli">
<@pp.dropOutputFile/>
<@javaFile name="Arities" imports=["common.TornadoFunctions"]>
/** Calls a task's lambda on the JVM, whatever its number of arguments. */
final class Arities {
    private Arities() {
    }

    @SuppressWarnings({"rawtypes", "unchecked"})
    static void apply(Object code, Object[] a) {
        switch (a.length) {
            case 0 -> ((TornadoFunctions.Task) code).apply();
    <#list 1..20 as arity>
            case ${arity} -> ((TornadoFunctions.Task${arity}) code).apply(${each(0..<arity, "a[@]")});
    </#list>
            default -> throw new IllegalArgumentException("No task has " + a.length + " arguments");
        }
    }
}
</@javaFile>
