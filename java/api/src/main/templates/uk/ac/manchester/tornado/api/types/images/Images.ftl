<#include "/container.ftli">
<@pp.dropOutputFile/>
<@containerInterface "TornadoImagesInterface" "A picture"/>

<#-- Statistics are floats whatever the pixels are, so `pixel` is the i-th pixel as floats. -->
<#macro statistics name width pixel>
    <#local type = cellType(Float, width) count = "width * height"
            perPixel = combine("div", Float, width, "result", "(float) (${count})")>
    <#list ["min", "max"] as operation>

    /** {@return the ${operation}imum of each channel} */
    public ${type} ${operation}() {
        <@foldCells operation Float width count pixel/>
        return result;
    }
    </#list>

    /** {@return the mean of each channel} */
    public ${type} mean() {
        <@foldCells "add" Float width count pixel/>
        return ${perPixel};
    }

    /** {@return the standard deviation of each channel} */
    public ${type} stdDev() {
        ${type} mean = mean();
        <@foldCells "add" Float width count "square(" + combine("sub", Float, width, pixel, "mean") + ")"/>
        return ${(width == 1)?then("TornadoMath", type)}.sqrt(${perPixel});
    }

    private static ${type} square(${type} value) {
        return ${combine("mult", Float, width, "value", "value")};
    }

    /** {@return a line with the shape and the statistics} */
    public String summarise() {
        <#local conversion = (width == 1)?then("%e", "%s")>
        return String.format("${name}<%dx%d>: ${each(["min", "max", "mean", "sd"], "@=" + conversion)}",
                width, height, min(), max(), mean(), stdDev());
    }
</#macro>

<#-- The nested content holds the members that only this image has. -->
<#macro image e channels imports=[]>
<#local name = "Image" + e.name + (channels == 1)?then("", channels) sizes = ["width", "height"]>
<@container name=name interface="TornadoImagesInterface" e=e width=channels shape={"width": "X", "height": "Y"}
            doc="An off-heap picture of {@code ${cellType(e, channels)}} pixels, stored row by row." parallel=true
            imports=imports + e.floating?then(["types.utils.FloatingPointError"], ["types.vectors.Float" + channels])>

    /** Creates a picture from a copy of its columns. Each lists its pixels' channels, from the top down. */
    public ${name}(${e.type}[][] columns) {
        this(columns.length, Cells.commonLength(columns) / ${channels});
        if (Cells.commonLength(columns) != height * ${channels}) {
            throw new IllegalArgumentException("A column must have ${channels} values for each pixel");
        }
        for (int i = 0; i < size(); i++) {
            int pixel = i / ${channels};
            storage.set(i, columns[pixel % width][pixel / width * ${channels} + i % ${channels}]);
        }
    }
    <@cellAccess e, channels, ["x", "y"], "y * width + x", "the pixel in column x of row y"/>
    <@cellAccess e, channels, ["index"], "index", "the pixel at an index, counted row by row"/>
    <#if e.floating>
        <@statistics name channels "get(i)"/>
        <@calculateULP name sizes/>
    <#else>
        <@statistics name channels "toFloats(get(i))"/>

    private static Float${channels} toFloats(Byte${channels} pixel) {
        return new Float${channels}(${each(lanesOf(channels), "pixel.get@()")});
    }
    </#if>
    <#nested>
    <@text name e channels sizes "width" "get(i)"/>
</@container>
</#macro>

<@image Byte 3/>
<@image Byte 4>

    /** {@return the top left corner of the picture, each pixel formatted as by {@link String#format}} */
    public String toString(String format, int columns, int rows) {
        return Cells.table(columns * rows, columns, i -> get(i % columns, i / columns).toString(format));
    }
</@image>
<@image Float, 1, ["math.TornadoMath"]>
    <@scale "ImageFloat" Float/>

    /** Copies the values over the first pixels, row by row. */
    public void put(float[] values) {
        for (int i = 0; i < values.length; i++) {
            set(i, values[i]);
        }
    }

    /** {@return the same as {@link #summarise()}} */
    public String summerise() {
        return summarise();
    }
</@image>
<@image Float 3/>
<@image Float 4/>
<@image Float 8>

    /** {@return the same as {@link #size()}} */
    public int numElements() {
        return size();
    }
</@image>
