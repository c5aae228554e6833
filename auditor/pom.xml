<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.countersign</groupId>
    <artifactId>countersign</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>countersign-auditor</artifactId>
  <description>Streams the records into the audit topic; verifies, exports and replays it</description>

  <dependencies>
    <dependency>
      <groupId>dev.countersign</groupId>
      <artifactId>countersign-audit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
    </dependency>
  </dependencies>
</project>
