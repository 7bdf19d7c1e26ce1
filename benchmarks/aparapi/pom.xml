<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>io.github.tornado-cuda</groupId>
    <artifactId>tornado-benchmarks-aparapi</artifactId>
    <version>0.1.0</version>
    <packaging>pom</packaging>
    <description>Names the jars that run.sh fetches. It is no part of the build, as they are large.</description>

    <dependencies>
        <dependency>
            <groupId>com.aparapi</groupId>
            <artifactId>aparapi</artifactId>
            <version>3.0.2</version>
        </dependency>
    </dependencies>
</project>
