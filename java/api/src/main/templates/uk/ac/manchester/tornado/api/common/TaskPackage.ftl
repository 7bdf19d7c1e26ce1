<#include "/common.ftli">
<#include "tasks.ftli">
<@pp.dropOutputFile/>
<@javaFile "TaskPackage">
/** A task that is in no graph yet: its id, its lambda and the lambda's arguments. */
public class TaskPackage {
    private final String id;
    private final Object[] parameters;
    private long numThreadsToRun;
    <#list 0..20 as arity>

    /** Creates a task that calls the lambda with the arguments. */
    public ${typeParameters(arity)}TaskPackage(${taskParameters(arity)}) {
        this.id = id;
        parameters = new Object[] {${codeAndArguments(arity)}};
    }
    </#list>
    <#list 0..20 as arity>

    /** {@return a task that calls the lambda with the arguments} */
    public static ${typeParameters(arity)}TaskPackage createPackage(${taskParameters(arity)}) {
        return new TaskPackage(id, ${codeAndArguments(arity)});
    }
    </#list>

    /** {@return the task's name within its graph} */
    public String getId() {
        return id;
    }

    /** {@return the number of arguments} */
    public int getTaskType() {
        return parameters.length - 1;
    }

    /** {@return the lambda, followed by its arguments} */
    public Object[] getTaskParameters() {
        return parameters;
    }

    /** {@return what {@link #setNumThreadsToRun} was last given, or 0} */
    public long getNumThreadsToRun() {
        return numThreadsToRun;
    }

    /** Records a number of threads. Launches are sized by loop bounds and grids, not by this. */
    public void setNumThreadsToRun(long numThreads) {
        numThreadsToRun = numThreads;
    }

    /** {@return false: the task is a Java method} */
    public boolean isPrebuiltTask() {
        return false;
    }
}
</@javaFile>
