<#include "/common.ftli">
<@pp.dropOutputFile/>
<#include "lanes.ftli">
<#include "operations.ftli">
<#macro vectors element allWidths>
<#list allWidths as w>
<#-- The included macros read these. -->
<#assign e = element widths = allWidths width = w name = e.name + w lanes = lanesOf(w)
         fields = lanes?map(lane -> lane?lower_case)>
<@javaFile name, ["java.io.Serial", "java.nio." + e.buffer, "math.TornadoMath"] + when(e.half, ["types.HalfFloat"])
                + when(defaultFormat()?contains("Ops."), ["types.utils." + defaultFormat()?keep_before(".")])>
/** A mutable vector of ${width} {@code ${e.type}} lanes. */
public final class ${name} implements TornadoVectorsInterface<${e.buffer}> {
    /** This class. */
    public static final Class<${name}> TYPE = ${name}.class;

    @Serial
    private static final long serialVersionUID = 1L;

    <@laneMembers/>
    <@binaryOperations/>
    <@reductions/>
    <#if e.floating>
        <@floatingOperations/>
    <#elseif !e.half>
        <@integerOperations/>
    <#elseif width == 2>
        <@halfPairOperations/>
    </#if>
}
</@javaFile>
</#list>
</#macro>
<@vectors Byte, [3, 4]/>
<@vectors Short, [2, 3]/>
<#list [Int, Half, Float, Double] as element>
    <@vectors element, [2, 3, 4, 8, 16]/>
</#list>
