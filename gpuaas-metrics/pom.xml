<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuaas</groupId>
    <artifactId>gpuaas-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>gpuaas-metrics</artifactId>
  <description>Makes sense of samples: series, wire formats, exporter dialects and PromQL-equivalent calculators.</description>

  <dependencies>
    <dependency>
      <groupId>io.gpuaas</groupId>
      <artifactId>gpuaas-model</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
    </dependency>
  </dependencies>
</project>
