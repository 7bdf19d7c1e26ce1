<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.github.tornado-cuda</groupId>
        <artifactId>tornado-cuda-parent</artifactId>
        <version>0.1.0</version>
    </parent>

    <artifactId>tornado-cuda</artifactId>
    <description>Runs Java methods on GPUs and CPU cores, through TornadoVM's API.</description>

    <properties>
        <templates.dir>${project.basedir}/src/main/templates</templates.dir>
        <generated.dir>${project.build.directory}/generated-sources/templates</generated.dir>
        <native.resources>uk/ac/manchester/tornado/internal/linux-x86_64</native.resources>
        <llvm.zip>${project.build.outputDirectory}/${native.resources}/libtornado-llvm.zip</llvm.zip>
        <javadoc.preview/>
    </properties>

    <dependencies>
        <dependency>
            <!-- Only to compile EjmlUtil, whose users bring their own. -->
            <groupId>org.ejml</groupId>
            <artifactId>ejml-simple</artifactId>
            <version>0.38</version>
            <scope>provided</scope>
        </dependency>
        <dependency>
            <groupId>org.junit.jupiter</groupId>
            <artifactId>junit-jupiter</artifactId>
            <scope>test</scope>
        </dependency>
    </dependencies>

    <build>
        <plugins>
            <plugin>
                <artifactId>maven-compiler-plugin</artifactId>
                <configuration>
                    <compilerArgs combine.children="append">
                        <!-- The first string that a JVM joins by invokedynamic costs it over 10 ms. -->
                        <arg>-XDstringConcat=inline</arg>
                        <arg>--add-reads=tornado.api=ALL-UNNAMED</arg>
                    </compilerArgs>
                </configuration>
            </plugin>
            <plugin>
                <artifactId>maven-antrun-plugin</artifactId>
                <executions>
                    <execution>
                        <id>expand-templates</id>
                        <phase>generate-sources</phase>
                        <goals>
                            <goal>run</goal>
                        </goals>
                        <configuration>
                            <target xmlns:unless="ant:unless">
                                <!-- Folders count as sources, so that removing a template removes its classes. -->
                                <uptodate property="expanded" targetfile="${generated.dir}.stamp">
                                    <srcresources>
                                        <fileset dir="${templates.dir}"/>
                                        <dirset dir="${templates.dir}"/>
                                    </srcresources>
                                </uptodate>
                                <sequential unless:set="expanded">
                                    <delete dir="${generated.dir}"/>
                                    <taskdef name="fmpp" classname="fmpp.tools.AntTask"/>
                                    <fmpp configuration="${project.basedir}/src/main/templates.fmpp"
                                          outputRoot="${generated.dir}"/>
                                    <touch file="${generated.dir}.stamp"/>
                                </sequential>
                            </target>
                        </configuration>
                    </execution>
                    <execution>
                        <id>clear-preview-flag</id>
                        <phase>process-classes</phase>
                        <goals>
                            <goal>run</goal>
                        </goals>
                        <configuration>
                            <target>
                                <ant antfile="${project.basedir}/clear-preview-flag.xml">
                                    <property name="classes" value="${project.build.outputDirectory}"/>
                                </ant>
                            </target>
                        </configuration>
                    </execution>
                    <execution>
                        <id>clear-preview-flag-of-tests</id>
                        <phase>process-test-classes</phase>
                        <goals>
                            <goal>run</goal>
                        </goals>
                        <configuration>
                            <target>
                                <ant antfile="${project.basedir}/clear-preview-flag.xml">
                                    <property name="classes" value="${project.build.testOutputDirectory}"/>
                                </ant>
                            </target>
                        </configuration>
                    </execution>
                </executions>
                <dependencies>
                    <dependency>
                        <groupId>net.sourceforge.fmpp</groupId>
                        <artifactId>fmpp</artifactId>
                        <version>0.9.16</version>
                    </dependency>
                    <dependency>
                        <groupId>org.freemarker</groupId>
                        <artifactId>freemarker</artifactId>
                        <version>2.3.34</version>
                    </dependency>
                </dependencies>
            </plugin>
            <plugin>
                <artifactId>maven-jar-plugin</artifactId>
                <configuration>
                    <archive>
                        <manifest>
                            <mainClass>uk.ac.manchester.tornado.internal.Doctor</mainClass>
                        </manifest>
                        <manifestEntries>
                            <!-- From JDK 24 on, `java -jar` warns of native code without this. -->
                            <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                        </manifestEntries>
                    </archive>
                </configuration>
            </plugin>
            <plugin>
                <!-- For the tests, which tornado-test runs. -->
                <artifactId>maven-dependency-plugin</artifactId>
                <version>3.8.1</version>
                <executions>
                    <execution>
                        <goals>
                            <goal>copy-dependencies</goal>
                        </goals>
                        <configuration>
                            <outputDirectory>${project.build.directory}/test-lib</outputDirectory>
                            <includeGroupIds>org.ejml</includeGroupIds>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
            <plugin>
                <groupId>org.codehaus.mojo</groupId>
                <artifactId>build-helper-maven-plugin</artifactId>
                <version>3.6.0</version>
                <executions>
                    <execution>
                        <goals>
                            <goal>add-source</goal>
                        </goals>
                        <configuration>
                            <sources>
                                <source>${generated.dir}</source>
                            </sources>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>

    <profiles>
        <profile>
            <id>foreign-memory-is-preview</id>
            <activation>
                <jdk>[21,22)</jdk>
            </activation>
            <properties>
                <maven.compiler.enablePreview>true</maven.compiler.enablePreview>
                <javadoc.preview>--enable-preview</javadoc.preview>
            </properties>
        </profile>
        <profile>
            <!-- Maven on its own, as in `mvn install`, and not as a step of CMake's build. -->
            <id>standalone</id>
            <activation>
                <property>
                    <name>!tornado.build.dir</name>
                </property>
            </activation>
            <build>
                <plugins>
                    <plugin>
                        <artifactId>maven-antrun-plugin</artifactId>
                        <executions>
                            <execution>
                                <id>build-native-libraries</id>
                                <phase>generate-resources</phase>
                                <goals>
                                    <goal>run</goal>
                                </goals>
                                <configuration>
                                    <target unless="tornado.native.dir">
                                        <exec executable="make" dir="${project.basedir}/../.." failonerror="true">
                                            <arg line="library BUILD=build"/>
                                        </exec>
                                        <copy todir="${project.build.outputDirectory}/${native.resources}">
                                            <fileset dir="${project.basedir}/../../build/sdk/lib" includes="**/*.so*"
                                                     excludes="libtornado-llvm.so"/>
                                            <fileset file="${project.basedir}/../../THIRD-PARTY-NOTICES"/>
                                        </copy>
                                        <zip destfile="${llvm.zip}" basedir="${project.basedir}/../../build/sdk/lib"
                                             includes="libtornado-llvm.so"/>
                                    </target>
                                </configuration>
                            </execution>
                        </executions>
                    </plugin>
                    <plugin>
                        <artifactId>maven-source-plugin</artifactId>
                        <version>3.3.1</version>
                        <configuration>
                            <excludeResources>true</excludeResources>
                        </configuration>
                        <executions>
                            <execution>
                                <goals>
                                    <goal>jar-no-fork</goal>
                                </goals>
                            </execution>
                        </executions>
                    </plugin>
                    <plugin>
                        <artifactId>maven-javadoc-plugin</artifactId>
                        <version>3.11.2</version>
                        <configuration>
                            <doclint>all,-missing</doclint>
                            <detectOfflineLinks>false</detectOfflineLinks>
                            <excludePackageNames>*.internal</excludePackageNames>
                            <additionalOptions>
                                <option>${javadoc.preview}</option>
                                <option>--add-reads tornado.api=ALL-UNNAMED</option>
                            </additionalOptions>
                        </configuration>
                        <executions>
                            <execution>
                                <goals>
                                    <goal>jar</goal>
                                </goals>
                            </execution>
                        </executions>
                    </plugin>
                    <plugin>
                        <!-- The installed POM then needs no parent. -->
                        <groupId>org.codehaus.mojo</groupId>
                        <artifactId>flatten-maven-plugin</artifactId>
                        <version>1.7.0</version>
                        <configuration>
                            <flattenMode>oss</flattenMode>
                            <outputDirectory>${project.build.directory}</outputDirectory>
                        </configuration>
                        <executions>
                            <execution>
                                <phase>process-resources</phase>
                                <goals>
                                    <goal>flatten</goal>
                                </goals>
                            </execution>
                        </executions>
                    </plugin>
                </plugins>
            </build>
        </profile>
        <profile>
            <!-- -Dtornado.native.dir=DIR packs the native libraries in DIR into the jar. -->
            <id>native</id>
            <activation>
                <property>
                    <name>tornado.native.dir</name>
                </property>
            </activation>
            <build>
                <resources>
                    <resource>
                        <directory>${tornado.native.dir}</directory>
                        <targetPath>${native.resources}</targetPath>
                        <includes>
                            <include>**/*.so*</include>
                        </includes>
                        <excludes>
                            <exclude>libtornado-llvm.so</exclude>
                        </excludes>
                    </resource>
                    <resource>
                        <directory>${project.basedir}/../..</directory>
                        <targetPath>${native.resources}</targetPath>
                        <includes>
                            <include>THIRD-PARTY-NOTICES</include>
                        </includes>
                    </resource>
                </resources>
                <plugins>
                    <plugin>
                        <artifactId>maven-antrun-plugin</artifactId>
                        <executions>
                            <execution>
                                <!-- Compresses it only when it has changed. -->
                                <id>pack-llvm</id>
                                <phase>process-resources</phase>
                                <goals>
                                    <goal>run</goal>
                                </goals>
                                <configuration>
                                    <target>
                                        <zip destfile="${llvm.zip}" basedir="${tornado.native.dir}"
                                             includes="libtornado-llvm.so" whenempty="skip"/>
                                    </target>
                                </configuration>
                            </execution>
                        </executions>
                    </plugin>
                </plugins>
            </build>
        </profile>
    </profiles>
</project>
