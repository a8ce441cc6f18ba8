<?xml version="1.0" encoding="UTF-8"?>
<settings>
  <profiles>
    <!-- Copies releases from the user's local repository rather than downloading them again. -->
    <profile>
      <id>already-downloaded</id>
      <activation><activeByDefault>true</activeByDefault></activation>
      <repositories>
        <repository>
          <id>already-downloaded</id>
          <url>@localRepositoryUrl@</url>
          <releases><checksumPolicy>ignore</checksumPolicy></releases>
          <snapshots><enabled>false</enabled></snapshots>
        </repository>
      </repositories>
      <pluginRepositories>
        <pluginRepository>
          <id>already-downloaded</id>
          <url>@localRepositoryUrl@</url>
          <releases><checksumPolicy>ignore</checksumPolicy></releases>
          <snapshots><enabled>false</enabled></snapshots>
        </pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
</settings>
