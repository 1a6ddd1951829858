<configuration>
  <root level="off"/>
</configuration>
