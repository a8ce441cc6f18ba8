<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.poolsizing</groupId>
    <artifactId>poolsizing-build</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>poolsizing-spring-boot-starter</artifactId>
  <name>poolsizing-spring-boot-starter</name>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.github.poolsizing</groupId>
      <artifactId>poolsizing-spring-boot-autoconfigure</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The starter has no code, but a repository asks for both jars all the same. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <configuration><forceCreation>true</forceCreation></configuration>
          </plugin>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>empty-javadoc</id>
                <goals><goal>jar</goal></goals>
                <configuration><classifier>javadoc</classifier></configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Builds the applications in src/it on each Boot, against the starter as a repository would serve it. -->
    <profile>
      <id>both-boots</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.9.1</version>
            <configuration>
              <localRepositoryPath>${project.build.directory}/it/repository</localRepositoryPath>
              <settingsFile>src/it/settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <goals><goal>test</goal></goals>
              <streamLogsOnFailures>true</streamLogsOnFailures>
            </configuration>
            <executions>
              <execution>
                <id>install</id>
                <goals><goal>install</goal></goals>
              </execution>
              <execution>
                <id>boot3</id>
                <goals><goal>run</goal></goals>
                <configuration>
                  <cloneProjectsTo>${project.build.directory}/it/boot3</cloneProjectsTo>
                  <filterProperties>
                    <boot.version>${boot3.version}</boot.version>
                    <web.starter>spring-boot-starter-web</web.starter>
                    <jpa.test.starter>spring-boot-starter-test</jpa.test.starter>
                    <other.boot>Boot4</other.boot>
                  </filterProperties>
                </configuration>
              </execution>
              <execution>
                <id>boot4</id>
                <goals><goal>run</goal></goals>
                <configuration>
                  <cloneProjectsTo>${project.build.directory}/it/boot4</cloneProjectsTo>
                  <filterProperties>
                    <boot.version>${boot4.version}</boot.version>
                    <web.starter>spring-boot-starter-webmvc</web.starter>
                    <jpa.test.starter>spring-boot-starter-data-jpa-test</jpa.test.starter>
                    <other.boot>Boot3</other.boot>
                  </filterProperties>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
