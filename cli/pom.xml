<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.countersign</groupId>
    <artifactId>countersign</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>countersign-cli</artifactId>
  <description>The countersign command and the end-to-end tests</description>

  <dependencies>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-proposer</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-verifier</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-reviewer</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-executor</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-auditor</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <excludes>
          <exclude>**/version.txt</exclude>
        </excludes>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
        <includes>
          <include>**/version.txt</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- The launcher at the project's root links these jars into its build. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
