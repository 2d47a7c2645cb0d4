<?xml version="1.0"?>
<!-- A default under run and compare. It is in the jar, since Hive drops the command's class loader. -->
<configuration>
  <property>
    <name>tez.java.opts.checker.class</name>
    <value>dev.spillway.cli.TezInterceptor</value>
  </property>
</configuration>
