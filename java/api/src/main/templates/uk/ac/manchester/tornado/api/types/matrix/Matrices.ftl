<#include "/container.ftli">
<@pp.dropOutputFile/>
<@containerInterface "TornadoMatrixInterface" "A matrix of two or three dimensions"/>

<#assign plane = {"rows": "getNumRows", "columns": "getNumColumns"}>

<#-- A copy of `count` primitives, the i-th of them from `position` in the array. -->
<#macro line e width signature doc count position>

    /** {@return a copy of ${doc}}${(width > 1)?then(" It reads the array as if each cell were one ${e.type}.", "")} */
    public Vector${e.name} ${signature} {
        Vector${e.name} line = new Vector${e.name}(${count});
        for (int i = 0; i < line.getLength(); i++) {
            line.set(i, storage.get(${position}));
        }
        return line;
    }
</#macro>

<#macro matrix2D e width=1>
<#local name = "Matrix2D" + e.name + (width == 1)?then("", width) cell = cellType(e, width)>
<@container name=name interface="TornadoMatrixInterface" e=e width=width shape=plane copies="other"
            doc="An off-heap matrix of {@code ${cell}} values, stored row by row."
            imports=["exceptions.TornadoRuntimeException", "types.collections.Vector" + e.name]
                    + when(width == 1, ["types.utils.StorageFormats"])>
    <#if width == 1>

    /** Creates a matrix from a copy of its rows, which must be of one length. */
    public ${name}(${e.type}[][] values) {
        this(values.length, Cells.commonLength(values), StorageFormats.toRowMajor(values));
    }
    </#if>
    <@cellAccess e, width, ["row", "column"], "row * columns + column", "the value at a row and a column"/>
    <@line e width "row(int row)" "a row" "columns" "row * columns + i"/>
    <@line e width "column(int column)" "a column" "rows" "i * columns + column"/>
    <@line e width "diag()" "the main diagonal" "Math.min(rows, columns)" "i * columns + i"/>

    /** {@return the index just past a row that starts at {@code first}} */
    public int getFinalIndexOfRange(int first) {
        return first + columns;
    }

    /** Sets this matrix to the product of two others. */
    public void multiply(${name} a, ${name} b) {
        if (a.columns != b.rows || rows > a.rows || columns > b.columns) {
            throw new IllegalArgumentException("The shapes of the matrices do not fit a product");
        }
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                set(row, column, dot(a, row, b, column));
            }
        }
    }

    private static ${cell} dot(${name} a, int row, ${name} b, int column) {
        <@foldCells "add" e width "b.rows" combine("mult", e, width, "a.get(row, i)", "b.get(i, column)")/>
        return result;
    }

    /** Transposes a square matrix in place. */
    public static void transpose(${name} matrix) {
        if (matrix.rows != matrix.columns) {
            throw new TornadoRuntimeException("Only a square matrix can be transposed in place");
        }
        for (int row = 1; row < matrix.rows; row++) {
            for (int column = 0; column < row; column++) {
                ${cell} below = matrix.get(row, column);
                matrix.set(row, column, matrix.get(column, row));
                matrix.set(column, row, below);
            }
        }
    }
    <@scale name e/>
    <@text name e width plane?keys "columns" "get(0, i)"/>
</@container>
</#macro>

<#macro matrix3D e width=1>
<#local name = "Matrix3D" + e.name + (width == 1)?then("", width) shape = plane + {"depth": "getNumDepth"}>
<@container name=name interface="TornadoMatrixInterface" e=e width=width shape=shape copies="other"
            doc="An off-heap 3-D matrix of {@code ${cellType(e, width)}} values. The last index varies fastest."
            imports=when(width == 1, ["types.utils.StorageFormats"])>
    <#if width == 1>

    /** Creates a matrix from a copy of the values, which must not be ragged. */
    public ${name}(${e.type}[][][] values) {
        this(values.length, Cells.commonLength(values), Cells.commonDepth(values), StorageFormats.toRowMajor3D(values));
    }
    </#if>
    <@cellAccess e, width, ["row", "column", "layer"], "(row * columns + column) * depth + layer",
                 "the value at a row, a column and a layer"/>
    <@scale name e/>
    <@text name e width shape?keys "columns * depth" "get(0, 0, i)"/>
</@container>
</#macro>

<#list [Int, Float, Double] as e>
    <@matrix2D e/>
</#list>
<#list [Short, Int, Long, Float, Double] as e>
    <@matrix3D e/>
</#list>
<@matrix2D Float 4/>
<@matrix3D Float 4/>

<@container name="Matrix4x4Float" interface="TornadoMatrixInterface" e=Float width=1 shape=plane fixed=[4, 4]
            doc="An off-heap 4 x 4 matrix, such as a transform, stored row by row."
            imports=["types.utils.FloatingPointError", "types.vectors.Float4"]>
    <@cellAccess Float, 1, ["row", "column"], "row * columns + column", "the value at a row and a column"/>
    <@cellAccess Float, 1, ["index"], "index", "the value at an index, counted row by row"/>
    <#list [["row(int row)", "a row", "row, @"], ["column(int column)", "a column", "@, column"],
            ["diag()", "the main diagonal", "@, @"]] as line>

    /** {@return a copy of ${line[1]}} */
    public Float4 ${line[0]} {
        return new Float4(${each(0..3, "get(${line[2]})")});
    }
    </#list>

    /** Makes this the identity matrix. */
    public void identity() {
        clear();
        for (int i = 0; i < rows; i++) {
            set(i, i, 1);
        }
    }
    <@calculateULP "Matrix4x4Float" plane?keys/>

    /** {@return the rows, the four values of each formatted together as by {@link String#format}} */
    public String toString(String format) {
        return Cells.table(rows, 1, i -> row(i).toString(format));
    }

    @Override
    public String toString() {
        return "Matrix4x4Float <4 x 4>\n" + toString(FloatOps.FMT_4_M);
    }
</@container>
