package dev.idempotent.spring.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.internal.jdbc.Engine;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * An application to kill or freeze. It starts a payment for each point, and holds it there until a
 * line arrives. Arguments: database URL, user, the number of points, and properties.
 */
final class StandingPayments {
  private StandingPayments() {}

  public static void main(String[] args) throws Exception {
    Checkout checkout =
        new Engine.Db(args[0], args[1])
            .app(Checkout.class, Cuts.class)
            .properties(Arrays.copyOfRange(args, 3, args.length))
            .start()
            .getBean(Checkout.class);
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    for (int i = 0; i < Integer.parseInt(args[2]); i++) {
      int point = i;
      Runnable stand =
          () -> {
            System.out.println("stands at " + point + ".");
            resumed.join();
          };
      new Thread(
              () ->
                  System.out.println(
                      point
                          + ". got "
                          + Cuts.at(
                              point,
                              stand,
                              () -> Checkout.retry(() -> checkout.pay("p" + point, 5)))))
          .start();
    }
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    resumed.complete(null);
  }
}
