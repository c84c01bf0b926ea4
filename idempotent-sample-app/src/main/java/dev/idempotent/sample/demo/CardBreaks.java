package dev.idempotent.sample.demo;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.sample.card.NewPayment;
import dev.idempotent.sample.card.Payment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.RequestContextHolder;

/** Breaks a card payment where the visitor chose, and notes the work that really ran. */
@Aspect
@Component
class CardBreaks {
  enum Point {
    BEFORE_OPEN,
    BEFORE_CHARGE,
    AFTER_CHARGE,
    BEFORE_CLOSE
  }

  /** One run of a step's work. A step that is taken from the record has none. */
  record Work(String step, boolean broke, boolean byRecovery) {}

  private final Map<String, Point> armed = new ConcurrentHashMap<>();
  private final Map<String, List<Work>> work = new ConcurrentHashMap<>();

  /** Makes this user's payment break once. */
  void arm(String userId, Point point) {
    armed.put(userId, point);
  }

  List<Work> workOf(String userId) {
    return List.copyOf(work.getOrDefault(userId, List.of()));
  }

  @Around("execution(* dev.idempotent.sample.card.Payments.open(..)) && args(request)")
  Object open(ProceedingJoinPoint open, NewPayment request) throws Throwable {
    breakAt(Point.BEFORE_OPEN, "open", request.userId());
    return ran("open", request.userId(), open.proceed());
  }

  @Around("execution(* dev.idempotent.sample.card.Provider.charge(..)) && args(*, payment)")
  Object charge(ProceedingJoinPoint charge, Payment payment) throws Throwable {
    breakAt(Point.BEFORE_CHARGE, "charge", payment.userId());
    Object reply = charge.proceed();
    breakAt(Point.AFTER_CHARGE, "charge", payment.userId());
    return ran("charge", payment.userId(), reply);
  }

  @Around("execution(* dev.idempotent.sample.card.Payments.close(..)) && args(payment, *)")
  Object close(ProceedingJoinPoint close, Payment payment) throws Throwable {
    breakAt(Point.BEFORE_CLOSE, "close", payment.userId());
    return ran("close", payment.userId(), close.proceed());
  }

  private void breakAt(Point point, String step, String userId) {
    if (armed.remove(userId, point)) {
      note(step, userId, true);
      throw new BusinessException(HttpStatus.SERVICE_UNAVAILABLE, "broken_on_purpose");
    }
  }

  private Object ran(String step, String userId, Object result) {
    note(step, userId, false);
    return result;
  }

  private void note(String step, String userId, boolean broke) {
    work.computeIfAbsent(userId, first -> new CopyOnWriteArrayList<>())
        .add(new Work(step, broke, RequestContextHolder.getRequestAttributes() == null));
  }
}
