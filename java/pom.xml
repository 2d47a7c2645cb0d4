<?xml version="1.0" encoding="UTF-8"?>
<!-- Run through scripts/build and scripts/test, which first stage the native library. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.spillway</groupId>
  <artifactId>spillway</artifactId>
  <version>0.1.0</version>
  <name>Spillway</name>
  <description>A map-output collector for Hadoop MapReduce</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
    <hadoop.version>3.4.2</hadoop.version>
    <examples.version>${hadoop.version}</examples.version>
    <target>${project.basedir}/../target</target>
    <test.tmp>${target}/test-tmp</test.tmp>
    <test.heap>2g</test.heap>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-core</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-examples</artifactId>
      <version>${examples.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
    <!-- The mini cluster needs these two. -->
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <version>4.11.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The tools and decoders that tests compare with. The matrix resolves only Hadoop. -->
    <profile>
      <id>oracles</id>
      <activation><property><name>!matrix</name></property></activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-streaming</artifactId>
          <version>${hadoop.version}</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.apache.avro</groupId>
          <artifactId>avro-mapred</artifactId>
          <version>1.11.4</version>
          <scope>test</scope>
          <exclusions>
            <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.hive</groupId>
          <artifactId>hive-exec</artifactId>
          <version>4.0.1</version>
          <classifier>core</classifier>
          <scope>test</scope>
          <exclusions>
            <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.hbase</groupId>
          <artifactId>hbase-common</artifactId>
          <version>2.6.4-hadoop3</version>
          <scope>test</scope>
          <exclusions>
            <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>at.yawk.lz4</groupId>
          <artifactId>lz4-java</artifactId>
          <version>1.14.1</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>com.github.luben</groupId>
          <artifactId>zstd-jni</artifactId>
          <version>1.6.0-1</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <directory>${target}/java</directory>
    <finalName>spillway</finalName>
    <resources>
      <resource><directory>${target}/stage/resources</directory></resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- Left out: Java 8's age, and what is missing from the dependencies' own jars. -->
            <arg>-Xlint:all,-options,-path,-classfile</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <root>${target}/stage/sources</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <outputDirectory>${target}</outputDirectory>
          <forceCreation>true</forceCreation>
          <archive>
            <!-- Every map task unpacks the library, and inflating it would take 10 ms. -->
            <compress>false</compress>
            <manifest><mainClass>dev.spillway.cli.Main</mainClass></manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <!-- Tests run on the jar as it ships. -->
          <classesDirectory>${target}/spillway.jar</classesDirectory>
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <workingDirectory>${test.tmp}</workingDirectory>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <failIfNoTests>true</failIfNoTests>
          <forkedProcessTimeoutInSeconds>3600</forkedProcessTimeoutInSeconds>
          <!-- Some of Hadoop's test classes delete these folders whole. -->
          <argLine>
            -Xcheck:jni -Xmx${test.heap} --add-opens java.base/java.lang=ALL-UNNAMED
            "-Djava.io.tmpdir=${test.tmp}" "-Dhadoop.tmp.dir=${test.tmp}/hadoop"
            "-Dtest.build.data=${test.tmp}/data" "-Dtest.build.dir=${test.tmp}/dir"
            "-Dspillway.test.root=${project.basedir}/.."
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
