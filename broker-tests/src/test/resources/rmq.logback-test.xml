<!-- Left alone, RocketMQ writes its logs into the user's home. -->
<configuration>
  <root level="OFF"/>
</configuration>
