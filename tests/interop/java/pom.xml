<!-- Resolves the jars that JavaDriver.java needs. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>cqlpp</groupId>
  <artifactId>java-driver-classpath</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>java-driver-core</artifactId>
      <version>4.19.4</version>
    </dependency>
  </dependencies>
</project>
