<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.belay</groupId>
    <artifactId>belay-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>belay-http</artifactId>
  <name>Belay HTTP</name>
  <description>Delivery to URLs and to tenants' endpoints</description>

  <properties>
    <module.name>dev.belay.http</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.belay</groupId>
      <artifactId>belay-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
      <version>5.2.4</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Inactive in the launcher's build, so that it does not download test dependencies. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.belay</groupId>
          <artifactId>belay-core</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.bouncycastle</groupId>
          <artifactId>bcpkix-jdk18on</artifactId>
          <version>${bouncycastle.version}</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>com.standardwebhooks</groupId>
          <artifactId>standardwebhooks</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-nop</artifactId>
          <version>${slf4j.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
