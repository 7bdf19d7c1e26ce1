<?xml version="1.0" encoding="UTF-8"?>
<!-- We use only the part of java.lang.foreign that JDK 22 made final. Without the preview flag (a minor version of
     0xFFFF), the classes in the folder ${classes} load on any JDK from 21, unaided. -->
<project name="clear-preview-flag" default="clear">
    <target name="clear">
        <loadproperties>
            <string value="minor.version=\u0000\u0000"/>
        </loadproperties>
        <replaceregexp match="\A(\xCA\xFE\xBA\xBE)\xFF\xFF" replace="\1${minor.version}" encoding="ISO-8859-1"
                       preserveLastModified="true">
            <fileset dir="${classes}" includes="**/*.class" erroronmissingdir="false"/>
        </replaceregexp>
    </target>
</project>
