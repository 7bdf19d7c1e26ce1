<#include "/common.ftli">
<@pp.dropOutputFile/>
<#macro index method parameters doc result>

    /** {@return the index of ${doc}} */
    public static int ${method}(${each(parameters?split(" "), "int @")}) {
        return ${result};
    }
</#macro>

<@javaFile "StorageFormats", ["types.internal.Cells"]
                             + [Byte, Short, Int, Long, Float, Double]?map(e -> "types.arrays." + e.array)>
/** Maps the cells of matrices to places in flat arrays. */
public final class StorageFormats {
    private StorageFormats() {
    }
    <@index "toColumnMajor" "i j rows" "(i, j), column by column" "j * rows + i"/>
    <@index "toFortran" "i j rows" "(i, j), column by column, where i and j count from 1"
        "toColumnMajor(i - 1, j - 1, rows)"/>
    <@index "toRowMajor" "i j columns" "(i, j), row by row" "i * columns + j"/>
    <@index "toRowMajor" "i j iStride jStride" "(i, j), given the step along each" "i * iStride + j * jStride"/>
    <@index "toRowMajor" "i j jStep iStep columns" "(i * iStep, j * jStep), row by row"
        "toRowMajor(i * iStep, j * jStep, columns)"/>
    <@index "toRowMajor" "i j k iStride kStride jStride" "(i, j, k), given the step along each"
        "i * iStride + j * jStride + k * kStride"/>
    <@index "toRowMajor3D" "i j k depth columns" "(i, j, k), where k varies fastest" "(i * columns + j) * depth + k"/>
    <@index "toRowMajorVector" "i j columns lanes" "the first lane of (i, j), row by row"
        "toRowMajor(i, j, columns) * lanes"/>
    <@index "toRowMajor3DVector" "i j k depth columns lanes" "the first lane of (i, j, k), where k varies fastest"
        "toRowMajor3D(i, j, k, depth, columns) * lanes"/>
    <#list [Byte, Int, Float, Double] as e>

    /** {@return a flat copy of the rows, which must be of one length} */
    public static ${e.array} toRowMajor(${e.type}[][] values) {
        ${e.array} flat = new ${e.array}(Cells.elementCount(values.length, Cells.commonLength(values)));
        append(values, flat, 0);
        return flat;
    }
    </#list>
    <#list [Short, Int, Long, Float, Double] as e>

    /** {@return a flat copy of the values, which must not be ragged} */
    public static ${e.array} toRowMajor3D(${e.type}[][][] values) {
        int perPlane = Cells.elementCount(Cells.commonLength(values), Cells.commonDepth(values));
        ${e.array} flat = new ${e.array}(Cells.elementCount(values.length, perPlane));
        for (int i = 0; i < values.length; i++) {
            append(values[i], flat, i * perPlane);
        }
        return flat;
    }
    </#list>
    <#list [Byte, Short, Int, Long, Float, Double] as e>

    private static void append(${e.type}[][] rows, ${e.array} flat, int start) {
        int next = start;
        for (${e.type}[] row : rows) {
            for (${e.type} value : row) {
                flat.set(next++, value);
            }
        }
    }
    </#list>
}
</@javaFile>
