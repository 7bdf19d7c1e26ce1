<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs Checkstyle for scripts/lint.sh, once over the files that it names, whichever module they are in. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tornado.build</groupId>
  <artifactId>checkstyle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <tornado.build.dir>${project.basedir}/../build</tornado.build.dir>
  </properties>

  <build>
    <directory>${tornado.build.dir}/checkstyle</directory>
    <plugins>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <configLocation>checkstyle.xml</configLocation>
          <sourceDirectories>
            <directory>..</directory>
          </sourceDirectories>
          <excludes>**/module-info.java</excludes>
        </configuration>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>10.26.1</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>
</project>
