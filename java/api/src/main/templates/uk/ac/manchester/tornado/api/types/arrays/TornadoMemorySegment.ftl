<#include "/common.ftli">
<@pp.dropOutputFile/>
<@javaFile "TornadoMemorySegment", ["Arena", "MemorySegment", "ValueLayout"]?map(name -> "java.lang.foreign." + name)>
/** Typed access to a memory segment from the host. An element's position is {@code baseIndex + index}. */
public class TornadoMemorySegment {
    private MemorySegment segment;

    /** Allocates zeroed memory, and writes the number of elements into its first four bytes. */
    public TornadoMemorySegment(long byteSize, int numberOfElements) {
        segment = Arena.ofAuto().allocate(byteSize, Long.BYTES);
        segment.set(ValueLayout.JAVA_INT, 0, numberOfElements);
    }

    /** Wraps a segment. */
    public TornadoMemorySegment(MemorySegment segment) {
        this.segment = segment;
    }

    /** {@return the segment} */
    public MemorySegment getSegment() {
        return segment;
    }

    /** Replaces the segment. */
    public void setSegment(MemorySegment segment) {
        this.segment = segment;
    }
    <#list [Byte, Char, Short, Int, Long, Float, Double] as e>

    /** {@return the ${e.raw} at a position} */
    public ${e.raw} get${e.name}AtIndex(int index, int baseIndex) {
        return segment.getAtIndex(ValueLayout.JAVA_${e.raw?upper_case}, (long) baseIndex + index);
    }

    /** Sets the ${e.raw} at a position. */
    public void setAtIndex(int index, ${e.raw} value, int baseIndex) {
        segment.setAtIndex(ValueLayout.JAVA_${e.raw?upper_case}, (long) baseIndex + index, value);
    }
    </#list>
}
</@javaFile>
