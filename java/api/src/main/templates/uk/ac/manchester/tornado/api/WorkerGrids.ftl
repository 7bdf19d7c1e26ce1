<#include "/common.ftli">
<@pp.dropOutputFile/>
<#list 1..3 as dimension>
<#assign axes = ["x", "y", "z"][0..<dimension]>
<@javaFile "WorkerGrid${dimension}D">
/** A ${dimension}-dimensional grid of threads. */
public class WorkerGrid${dimension}D extends AbstractWorkerGrid {
    /** The number of dimensions. */
    public static final int DIM = ${dimension};

    /** Creates a grid of {@code ${axes?join(" * ")}} threads. */
    public WorkerGrid${dimension}D(${each(axes, "int @")}) {
        super(${(axes + ["1", "1"])[0..2]?join(", ")});
    }

    @Override
    public int dimension() {
        return DIM;
    }
}
</@javaFile>
</#list>
