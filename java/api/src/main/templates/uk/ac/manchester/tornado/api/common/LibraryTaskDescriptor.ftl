<#include "/common.ftli">
<@pp.dropOutputFile/>
<#assign properties = [
    {"name": "libraryName", "setter": "withLibrary", "type": "String", "doc": "the name of the library"},
    {"name": "functionName", "setter": "withFunction", "type": "String", "doc": "the name of the function"},
    {"name": "parameters", "setter": "withParameters", "type": "Object[]", "doc": "the arguments"},
    {"name": "access", "setter": "withAccess", "type": "Access[]", "doc": "how the function uses each argument"},
    {"name": "tuning", "setter": "withTuning", "type": "Object", "doc": "the library's own options"}
]>
<@javaFile "LibraryTaskDescriptor">
/** Describes a call to a function of a device library. */
public class LibraryTaskDescriptor {
    <#list properties as p>
    private ${p.type} ${p.name};
    </#list>

    /** Creates a descriptor with nothing set. */
    public LibraryTaskDescriptor() {
    }
    <#list properties as p>

    /** Sets ${p.doc}, and returns this descriptor. */
    public LibraryTaskDescriptor ${p.setter}(${p.type} ${p.name}) {
        this.${p.name} = ${p.name};
        return this;
    }

    /** {@return ${p.doc}} */
    public ${p.type} get${p.name?cap_first}() {
        return ${p.name};
    }
    </#list>
}
</@javaFile>
