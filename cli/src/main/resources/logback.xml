<configuration>
  <conversionRule conversionWord="trace" class="dev.countersign.cli.ValueFreeStackTrace"/>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- A message stays on its line, whatever text it quotes. -->
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSX", UTC} %-5level %logger{0}: %replace(%msg){'[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]', '?'}%n%replace(%trace){'[\p{Cc}\p{Cf}&amp;&amp;[^\n\t]]', '?'}%nopex</pattern>
    </encoder>
  </appender>

  <logger name="dev.countersign" level="${COUNTERSIGN_LOG:-INFO}"/>

  <!-- Libraries repeat every retry, and Countersign reports each outage once in its own words. -->
  <logger name="io.debezium" level="${COUNTERSIGN_LIBRARY_LOG:-OFF}"/>
  <!-- On a busy machine the embedded broker reports each of its own late heartbeats as an error. -->
  <logger name="org.apache.kafka.controller.ReplicationControlManager" level="${COUNTERSIGN_LIBRARY_LOG:-OFF}"/>
  <root level="${COUNTERSIGN_LIBRARY_LOG:-ERROR}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
