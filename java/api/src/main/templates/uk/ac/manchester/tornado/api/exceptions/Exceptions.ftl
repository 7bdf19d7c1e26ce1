<#include "/common.ftli">
<@pp.dropOutputFile/>
<#-- Each takes a message. `cause` adds a constructor with a cause of that type, `wraps` one with only a cause. -->
<#macro exception name doc extends="RuntimeException" cause="" wraps=false>
<@javaFile name, ["java.io.Serial"]>
/** ${doc} */
public class ${name} extends ${extends} {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates the exception with a message. */
    public ${name}(String message) {
        super(message);
    }
    <#if cause?has_content>

    /** Creates the exception with a message and its cause. */
    public ${name}(String message, ${cause} cause) {
        super(message, cause);
    }
    </#if>
    <#if wraps>

    /** Creates the exception from its cause. */
    public ${name}(Exception cause) {
        super(cause);
    }
    </#if>
}
</@javaFile>
</#macro>
<@exception name="TornadoAPIException" doc="The runtime cannot be loaded." cause="Exception"/>
<@exception name="TornadoBackendNotFound" doc="There is no such backend." extends="TornadoRuntimeException"/>
<@exception name="TornadoBailoutRuntimeException" doc="A task cannot run on its device." cause="Exception"/>
<@exception name="TornadoCompilationException" doc="A kernel cannot be compiled."/>
<#list ["FP8", "FP16", "FP64", "MMA"] as feature>
    <@exception name="TornadoDevice${feature}NotSupported" doc="A kernel uses ${feature}, which its device lacks."/>
</#list>
<@exception name="TornadoDeviceNotFound" doc="There is no such device." extends="TornadoRuntimeException"/>
<@exception name="TornadoExecutionPlanException" doc="An execution plan cannot be closed." extends="Exception"
            cause="Throwable"/>
<@exception name="TornadoFailureException" doc="A device is in no state to run the plan." wraps=true/>
<@exception name="TornadoInliningException" doc="A method that a kernel calls cannot be inlined."/>
<@exception name="TornadoMemoryException" doc="A plan needs more device memory than its limit."/>
<@exception name="TornadoNoOpenCLPlatformException" doc="No OpenCL platform is installed."/>
<@exception name="TornadoOutOfMemoryException" doc="A device has run out of memory."/>
<@exception name="TornadoRuntimeException" doc="A task graph or plan cannot be built or run." wraps=true/>
<@exception name="TornadoTaskRuntimeException" doc="A task is wrongly declared." cause="Exception"/>
