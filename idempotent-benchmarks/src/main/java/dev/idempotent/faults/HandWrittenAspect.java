package dev.idempotent.faults;

import dev.idempotent.DuplicateRequestException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The baseline, as teams write it themselves: SET NX before the call, DEL if it throws. */
@Aspect
@Order(0)
public final class HandWrittenAspect {

  static final String PREFIX = "hand:";

  private final SpelExpressionParser parser = new SpelExpressionParser();
  private final Map<String, Expression> expressions = new ConcurrentHashMap<>();
  private final StringRedisTemplate redis;

  public HandWrittenAspect(StringRedisTemplate redis) {
    this.redis = redis;
  }

  @Around("@annotation(settings)")
  public @Nullable Object guard(ProceedingJoinPoint call, HandWritten settings) throws Throwable {
    StandardEvaluationContext variables = new StandardEvaluationContext();
    String[] names = ((MethodSignature) call.getSignature()).getParameterNames();
    Object[] arguments = call.getArgs();
    for (int i = 0; i < names.length; i++) {
      variables.setVariable(names[i], arguments[i]);
    }
    String key =
        PREFIX
            + expressions
                .computeIfAbsent(settings.key(), parser::parseExpression)
                .getValue(variables);
    if (!Boolean.TRUE.equals(
        redis.opsForValue().setIfAbsent(key, "1", Duration.ofSeconds(settings.ttl())))) {
      throw new DuplicateRequestException("This request has already been processed.");
    }
    try {
      return call.proceed();
    } catch (Throwable failure) {
      redis.delete(key);
      throw failure;
    }
  }
}
