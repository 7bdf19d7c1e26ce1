<#include "/container.ftli">
<@pp.dropOutputFile/>
<@containerInterface "TornadoCollectionInterface" "A sequence of numbers or short vectors"/>

<#macro ofScalars name e>

    /** Copies the values over the first elements. */
    public void set(${e.type}[] values) {
        for (int i = 0; i < values.length; i++) {
            set(i, values[i]);
        }
    }

    /** {@return a copy of {@code count} elements from {@code start} on} */
    public ${name} subVector(int start, int count) {
        ${name} part = new ${name}(count);
        for (int i = 0; i < count; i++) {
            part.set(i, get(start + i));
        }
        return part;
    }

    /** {@return whether the other's array has the same length and bits as this one's} */
    public boolean isEqual(${name} other) {
        return TornadoMath.isEqual(storage, other.storage);
    }

    /** {@return the dot product} */
    public static ${e.type} dot(${name} a, ${name} b) {
        <@foldCells "add" e 1 "a.length" combine("mult", e, 1, "a.get(i)", "b.get(i)")/>
        return result;
    }
    <#list when(!e.half, ["min", "max"]) as operation>

    /** {@return the ${(operation == "min")?then("least", "greatest")} element} */
    public static ${e.type} ${operation}(${name} values) {
        <@foldCells operation e 1 "values.length" "values.get(i)"/>
        return result;
    }
    </#list>
</#macro>

<#macro ofVectors name e width>

    /** {@return the number of lanes in each vector} */
    public int vectorWidth() {
        return ${width};
    }

    /** Copies the elements of an array, which must be at least as large. */
    public void set(${e.array} values) {
        set(new ${name}(values));
    }
    <#list {"add": "sum"} + e.half?then({}, {"min": "min", "max": "max"}) as operation, method>

    /** {@return the ${method}${(method == "sum")?then("", "imum")} of each lane, over all the vectors} */
    public ${cellType(e, width)} ${method}() {
        <@foldCells operation e width "length" "get(i)"/>
        return result;
    }
    </#list>
    <#if e.name == "Double">

    /** {@return a copy of the elements, with the buffer's remaining ones then put over the first} */
    public DoubleBuffer asBuffer(DoubleBuffer buffer) {
        return asBuffer().put(buffer);
    }
    </#if>
    <#-- Programs compiled against TornadoVM link to these two, which the other classes lack. -->
    <#if name == "VectorDouble4">

    /** Sets every element of every vector to the value. */
    public void fill(float value) {
        fill((double) value);
    }
    <#elseif name == "VectorInt4">

    /** {@return a buffer with a copy of the given array} */
    public IntBuffer asBuffer(IntArray array) {
        return IntBuffer.wrap(array.toHeapArray());
    }
    </#if>
</#macro>

<#list [Int, Half, Float, Double] as e>
<#list [1, 2, 3, 4, 8, 16] as width>
<#assign scalar = (width == 1) name = "Vector" + e.name + scalar?then("", width)>
<@container name=name interface="TornadoCollectionInterface" e=e width=width shape={"length": "getLength"}
            doc="An off-heap sequence of {@code ${cellType(e, width)}} values, with no padding between them."
            imports=when(scalar, ["math.TornadoMath"]) copies=scalar?then("other", "this")>

    /** Creates an instance that keeps its elements in the array itself, and is as long as that allows. */
    public ${name}(${e.array} array) {
        this(array.getSize()${scalar?then("", " / " + width)}, array);
    }
    <@cellAccess e, width, ["index"], "index", "the value at the index"/>
    <#if scalar>
        <@ofScalars name e/>
    <#else>
        <@ofVectors name e width/>
    </#if>
    <@text name, e, width, ["length"], "length", "get(i)"/>
</@container>
</#list>
</#list>
