<#include "/common.ftli">
<@pp.dropOutputFile/>
<#macro format name doc text>

    /** Formats ${doc}. */
    public static final String ${name} = "${text}";
</#macro>

<#function repeat conversion count><#return each(1..count, conversion, ",")></#function>

<#macro ops e conversion widths imports=[]>
<@javaFile e.name + "Ops" imports>
/** Formats and small helpers for {@code ${e.type}} values. */
public class ${e.name}Ops {
    /** Formats one value. */
    public static final String FMT = "${conversion}";
    <#list widths as width>
        <@format "FMT_" + width "${width} values in braces" "{" + repeat(conversion, width) + "}"/>
    </#list>
    <#nested>

    /** Creates an instance, which has no state. */
    public ${e.name}Ops() {
    }
}
</@javaFile>
</#macro>

<#macro equality type>

    /** {@return whether the values are equal} */
    public static boolean compare(${type} a, ${type} b) {
        return a == b;
    }
</#macro>

<#macro epsilon type>

    /** A difference that is small enough to ignore. */
    public static final ${type} EPSILON = 1e-7f;
</#macro>

<#assign allWidths = [2, 3, 4, 6, 8, 16]>
<@ops Byte "%3d", [2, 3, 4]/>
<@ops Long "%d" allWidths/>
<@ops Short "%3d", [2, 3]>
    <@equality "short"/>
</@ops>
<@ops Int "%d" allWidths>
    <@epsilon "float"/>
    <@equality "float"/>
</@ops>
<#list [Float, Double] as e>
<#assign T = e.type vectors = [2, 3, 4, 8]?map(width -> e.name + width)
         rawBits = "${e.name}.${T}ToRaw${(e.bytes == 4)?then('Int', 'Long')}Bits">
<@ops e "%.3f" allWidths, ["math.TornadoMath", "types.arrays." + e.array] + vectors?map(v -> "types.vectors." + v)>
    <@format "FMT_3_E" "3 values in braces, with exponents" "{" + repeat("%.4e", 3) + "}"/>
    <@format "FMT_6_E" "6 values in braces, with exponents" "{" + repeat("%e", 6) + "}"/>
    <@format "FMT_4_M" "a matrix row of 4 values" repeat("%.3f", 4)/>
    <@format "FMT_4_EM" "a matrix row of 4 values, with exponents" repeat("%.3e", 4)/>
    <@epsilon T/>

    /** {@return whether the values differ by at most {@link #EPSILON}} */
    public static boolean compare(${T} a, ${T} b) {
        return compare(a, b, EPSILON);
    }

    /** {@return whether the values differ by at most the tolerance} */
    public static boolean compare(${T} a, ${T} b, ${T} tolerance) {
        return a == b || Math.abs(a - b) <= tolerance;
    }

    /** {@return whether the values have the same bits} */
    public static boolean compareBits(${T} a, ${T} b) {
        return ${rawBits}(a) == ${rawBits}(b);
    }

    /** {@return whether the value is exact or less than {@code ulps} ULPs out} */
    public static boolean compareULP(${T} value, ${T} expected, ${T} ulps) {
        return value == expected || findMaxULP(value, expected) < ulps;
    }

    /** {@return the error of the value, in units in the last place (ULPs) of the expected one} */
    public static ${T} findMaxULP(${T} value, ${T} expected) {
        return value == expected ? 0 : Math.abs(value - expected) / Math.ulp(expected);
    }
    <#list vectors + [e.array] as type>

    /** {@return the greatest error of an element, in ULPs} */
    public static ${T} findMaxULP(${type} value, ${type} expected) {
        return ${type?is_last?then("TornadoMath", type)}.findULPDistance(value, expected);
    }
    </#list>

    /** {@return the square of the value} */
    public static ${T} sq(${T} value) {
        return value * value;
    }

    /** Adds to an element. Despite its name this is a plain addition; {@code KernelContext} has the atomic one. */
    public static void atomicAdd(${T}[] array, int index, ${T} value) {
        array[index] += value;
    }
</@ops>
</#list>
