<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>io.github.tornado-cuda</groupId>
    <artifactId>tornado-cuda-root</artifactId>
    <version>0.1.0</version>
    <packaging>pom</packaging>
    <description>Lets `mvn install` in this folder build and install the one jar, and nothing else.</description>

    <modules>
        <module>java/api</module>
    </modules>

    <properties>
        <maven.install.skip>true</maven.install.skip>
        <maven.deploy.skip>true</maven.deploy.skip>
    </properties>
</project>
