<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <files>
    <file>
      <source>${project.build.directory}/${project.build.finalName}.jar</source>
      <destName>belay-azure.jar</destName>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <!-- A function's database is always PostgreSQL. -->
        <exclude>org.xerial:sqlite-jdbc</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</component>
