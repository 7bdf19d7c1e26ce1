<#include "/common.ftli">
<@pp.dropOutputFile/>
<#macro function type signature doc result>

    /** {@return ${doc}} */
    public static ${type} ${signature} {
        return ${result};
    }
</#macro>

<#-- A test that holds for two arrays if they have the same length and it holds for each pair of elements. -->
<#macro allPairs method type doc test parameters="">
    <#local length = type?ends_with("[]")?then("length", "getSize()")>

    /** {@return whether the arrays have the same length and ${doc}} */
    public static boolean ${method}(${type} a, ${type} b${parameters}) {
        boolean equal = a.${length} == b.${length};
        for (int i = 0; equal && i < a.${length}; i++) {
            equal = ${test?replace("@", type?ends_with("[]")?then("[i]", ".get(i)"))};
        }
        return equal;
    }
</#macro>

<#assign
    <#-- Functions that java.lang.Math has for doubles. -->
    standard = {
        "sqrt": "the square root", "exp": "<i>e</i> to the power {@code x}", "log": "the natural logarithm",
        "sin": "the sine of an angle in radians", "cos": "the cosine of an angle in radians",
        "tan": "the tangent of an angle in radians", "asin": "the arc sine", "acos": "the arc cosine",
        "atan": "the arc tangent", "tanh": "the hyperbolic tangent",
        "floor": "the greatest integer not above {@code x}", "ceil": "the least integer not below {@code x}",
        "toRadians": "an angle in degrees converted to radians"
    }
    <#-- Functions that it lacks. -->
    further = {
        "log2": "the logarithm to base 2", "asinh": "the inverse hyperbolic sine",
        "acosh": "the inverse hyperbolic cosine", "sinpi": "the sine of {@code x} times pi",
        "cospi": "the cosine of {@code x} times pi"
    }
    vectorWidths = [2, 4, 8, 16]
>
<@javaFile "TornadoMath", ["types.HalfFloat", "types.utils.DoubleOps", "types.utils.FloatOps"]
        + ["types.matrix.Matrix4x4Float", "types.vectors.Float3"]
        + [Int, Half, Float, Double]?map(e -> "types.arrays." + e.array)
        + vectorWidths?map(width -> "types.vectors.Float" + width)>
/**
 * Mathematical functions for kernels. Unlike {@link Math} it has {@code float} versions, which a GPU computes much
 * faster than {@code double} ones. On the JVM, those are computed as doubles and then rounded.
 */
public class TornadoMath {
    /** Creates an instance, which has no state. */
    public TornadoMath() {
    }
    <@function "double" "PI()" "the double nearest to pi" "Math.PI"/>
    <@function "float" "floatPI()" "the float nearest to pi" "(float) Math.PI"/>
    <#list [Byte, Short, Int, Long, Float, Double] as e>
        <#assign T = e.type narrow = (e.bytes < 4)?then("(${T}) ", "")>
        <@function T "abs(${T} x)" "the absolute value" "${narrow}Math.abs(x)"/>
        <@function T "min(${T} a, ${T} b)" "the lesser value" "${narrow}Math.min(a, b)"/>
        <@function T "max(${T} a, ${T} b)" "the greater value" "${narrow}Math.max(a, b)"/>
        <@function T "clamp(${T} x, ${T} min, ${T} max)" "{@code x} limited to the range" "max(min, min(max, x))"/>
    </#list>
    <#list {"min": "lesser", "max": "greater"} as name, which>
        <@function "HalfFloat" "${name}(HalfFloat a, HalfFloat b)" "the ${which} value"
            "new HalfFloat(Math.${name}(a.getFloat32(), b.getFloat32()))"/>
    </#list>
    <#list standard + further as name, doc>
        <#assign owner = standard[name]???then("Math", "Transcendentals")>
        <@function "float" "${name}(float x)" doc "(float) ${owner}.${name}(x)"/>
        <@function "double" "${name}(double x)" doc "${owner}.${name}(x)"/>
    </#list>
    <#list ["float", "double"] as T>
        <#assign narrow = (T == "float")?then("(float) ", "")>
        <@function T "pow(${T} x, ${T} y)" "{@code x} to the power {@code y}" "${narrow}Math.pow(x, y)"/>
        <@function T "atan2(${T} y, ${T} x)" "the angle of the point (x, y)" "${narrow}Math.atan2(y, x)"/>
        <@function T "fract(${T} x)" "{@code x - floor(x)}" "x - floor(x)"/>
        <@function T "signum(${T} x)" "1 or -1 by the sign of {@code x}, or {@code x} if it is a zero or NaN"
            "Math.signum(x)"/>
    </#list>
    <#list vectorWidths as width>
        <#list ["sin", "cos"] as name>
            <@function "Float${width}" "${name}(Float${width} x)" "{@link #${name}(float)} of each lane"
                "new Float${width}(${each(lanesOf(width), name + '(x.get@())')})"/>
        </#list>
    </#list>
    <@function "Float3" "rotate(Matrix4x4Float m, Float3 v)" "the vector multiplied by the top left 3 x 3 of the matrix"
        "new Float3(" + each(0..2, "\n                Float3.dot(m.row(@).asFloat3(), v)", ",") + ")"/>
    <#list ["byte[]", "short[]", "int[]", "IntArray"] as type>
        <@allPairs "isEqual" type "elements" "a@ == b@"/>
    </#list>
    <@allPairs "isEqual" "HalfFloatArray" "bits" "a@.getHalfFloatValue() == b@.getHalfFloatValue()"/>
    <#list [Float, Double] as e>
        <#assign T = e.type>
        <@allPairs "isEqualULP" T + "[]" "each element of {@code a} is exact or less than {@code ulps} ULPs out"
            "${e.name}Ops.compareULP(a@, b@, ulps)" ", ${T} ulps"/>
        <@allPairs "isEqualTol" T + "[]" "their elements differ by at most the tolerance"
            "${e.name}Ops.compare(a@, b@, tolerance)" ", ${T} tolerance"/>
        <#list {T + "[]": ["length", "[i]"], e.array: ["getSize()", ".get(i)"]} as type, spelling>
            <@allPairs "isEqual" type "bits" "${e.name}Ops.compareBits(a@, b@)"/>

    /** {@return the greatest error of an element, in units in the last place (ULPs) of the expected one} */
    public static ${T} findULPDistance(${type} value, ${type} expected) {
        ${T} greatest = 0;
        for (int i = 0; i < value.${spelling[0]}; i++) {
            greatest = max(greatest, ${e.name}Ops.findMaxULP(value${spelling[1]}, expected${spelling[1]}));
        }
        return greatest;
    }
        </#list>
    </#list>

    /** {@return for each pair of elements, the bits in which they differ, in binary and followed by a space} */
    public static String bitDiff(float[] a, float[] b) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < a.length; i++) {
            text.append(Integer.toBinaryString(Float.floatToIntBits(a[i]) ^ Float.floatToIntBits(b[i]))).append(' ');
        }
        return text.toString();
    }
}
</@javaFile>
