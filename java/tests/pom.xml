<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.github.tornado-cuda</groupId>
        <artifactId>tornado-cuda-parent</artifactId>
        <version>0.1.0</version>
    </parent>

    <artifactId>tornado-tests</artifactId>
    <description>Kernel tests and the fuzzer, as main sources: tornado-test runs the jar on each device.</description>

    <dependencies>
        <dependency>
            <groupId>io.github.tornado-cuda</groupId>
            <artifactId>tornado-cuda</artifactId>
        </dependency>
        <dependency>
            <groupId>org.junit.jupiter</groupId>
            <artifactId>junit-jupiter-api</artifactId>
        </dependency>
        <dependency>
            <groupId>org.junit.jupiter</groupId>
            <artifactId>junit-jupiter-params</artifactId>
        </dependency>
    </dependencies>
</project>
