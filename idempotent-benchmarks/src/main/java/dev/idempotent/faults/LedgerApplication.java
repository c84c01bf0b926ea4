package dev.idempotent.faults;

import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.ClientResourcesBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** One of the application's three instances. */
@EnableAutoConfiguration
@Import({Payments.class, Payments.Failures.class, CardPayments.class, HandWrittenAspect.class})
final class LedgerApplication {

  public static void main(String[] arguments) {
    SpringApplication.run(LedgerApplication.class, arguments);
  }

  /** The sentinels name a server's own port, but the way to it leads through a proxy. */
  @Bean
  ClientResourcesBuilderCustomizer throughProxies(Environment environment) {
    return resources ->
        resources.socketAddressResolver(
            MappingSocketAddressResolver.create(
                (HostAndPort address) ->
                    HostAndPort.of(
                        address.getHostText(),
                        environment.getProperty(
                            "proxy." + address.getPort(), Integer.class, address.getPort()))));
  }
}
