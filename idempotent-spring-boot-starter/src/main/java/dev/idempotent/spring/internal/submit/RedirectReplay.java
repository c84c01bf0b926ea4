package dev.idempotent.spring.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.Sameness;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.ControlFlow;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.PendingCall;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.run.RunningCall;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/**
 * Applies {@code @SubmitToken(onDuplicate = REPLAY)}, on the request's thread. The first submit
 * holds the token's key until Spring MVC has made its response, and stores the redirect with it.
 */
final class RedirectReplay {

  private static final String END = End.class.getName();

  private final Set<String> warnings = ConcurrentHashMap.newKeySet();
  private final Calls calls;
  private final Driver driver;
  private final Replay.Codec codec;

  RedirectReplay(Calls calls, Driver driver, IdempotentProperties properties) {
    this.calls = calls;
    this.driver = driver;
    this.codec = new StoredRedirect.Codec(properties.http().maxStoredResponse().toBytes());
  }

  /** Takes an invocation whose token {@link TokenCheck} has found to be this caller's. */
  @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Policy policy = invocation.policy();
    ServletRequestAttributes current =
        (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
    Origin origin = calls.origin();
    Reply reply = Reply.ofThread(policy.kind());
    String form = FormContent.fingerprint(current.getRequest());
    // The token is bound to its caller already, whose name changes if the first submit starts a
    // session.
    Sameness sameness =
        new Sameness(
            policy.sameness().key(),
            (arguments, reading) -> Objects.toString(form, ""),
            true,
            null);
    Admission admission =
        driver.admit(calls.keyed(invocation, origin, "", sameness, codec, reply)).join();
    if (!(admission instanceof Claim claim)) {
      throw new Replayed(redirectOf((Answer) admission, origin.locale()));
    }
    RunningCall call = new RunningCall(claim, reply);
    Object result;
    try {
      result = invocation.proceed(call);
    } catch (Throwable failure) {
      return Driver.end(call, Ending.threw(failure)).join().get();
    }
    // The work stands, even if its response then fails.
    reply.callerLeft();
    Ending ending = Ending.returned(result);
    PendingCall pending =
        new PendingCall(call, lost -> Driver.endUnheard(lost, ending.storing(() -> null)));
    HttpServletRequest request = current.getRequest();
    End end =
        response ->
            pending
                .take()
                .ifPresent(
                    taken ->
                        Driver.end(
                                taken,
                                ending.storing(
                                    () -> toStore(policy, request, response, form != null)))
                            .join()
                            .report());
    // The interceptor or this callback ends the call. Neither is certain: an application can
    // replace the request attributes, or have a handler mapping that lacks our interceptor.
    request.setAttribute(END, end);
    current.registerDestructionCallback(
        ObjectUtils.identityToString(call),
        () -> {
          // A suspend function's redirect is made in a later dispatch.
          if (!policy.method().suspends() || !request.isAsyncStarted()) {
            end.with(current.getResponse());
          }
        },
        RequestAttributes.SCOPE_REQUEST);
    return result;
  }

  private @Nullable StoredRedirect toStore(
      Policy policy,
      HttpServletRequest request,
      @Nullable HttpServletResponse response,
      boolean isForm) {
    if (!isForm) {
      warn(
          policy,
          "got a body that is no form and cannot be compared, so a second submit gets 409. Use @IdempotencyKey for it.");
      return null;
    }
    return response == null
        ? null
        : Redirects.read(request, response, problem -> warn(policy, problem));
  }

  private void warn(Policy policy, String problem) {
    String warning = "@SubmitToken(onDuplicate = REPLAY) on " + policy.method() + " " + problem;
    if (warnings.add(warning)) {
      LogFactory.getLog(RedirectReplay.class).warn(warning);
    }
  }

  /** Throws the answer if it is a refusal. */
  private static StoredRedirect redirectOf(Answer answer, Locale locale) throws Throwable {
    try {
      return (StoredRedirect) requireNonNull(answer.get());
    } catch (IdempotencyException refusal) {
      if (!ErrorCode.KEY_REUSED.text(locale).equals(refusal.getMessage())) {
        throw refusal;
      }
      // The built-in text speaks of keys, which tells a person who has edited a form nothing.
      Wording forPeople =
          code ->
              locale.getLanguage().equals("zh")
                  ? "该表单已用其他内容提交过，本次修改未保存，请刷新后重试。"
                  : "This form was already sent with other values, so your changes were not saved. Reload it and try again.";
      throw forPeople.error(ErrorCode.KEY_REUSED, null);
    }
  }

  /** Ends the first submit's call, unless that has been done. */
  private interface End {
    void with(@Nullable HttpServletResponse response);
  }

  /** Ends that call when Spring MVC is through with its request. */
  static final class RequestEnd implements HandlerInterceptor {

    @Override
    public void afterCompletion(
        HttpServletRequest request,
        HttpServletResponse response,
        Object handler,
        @Nullable Exception failure) {
      if (request.getAttribute(END) instanceof End end) {
        end.with(response);
      }
    }
  }

  /** A replay has no value of the handler's type to return, so it leaves as an exception. */
  private static final class Replayed extends ControlFlow {
    private static final long serialVersionUID = 1L;

    private final transient StoredRedirect redirect;

    Replayed(StoredRedirect redirect) {
      super("The first submit's redirect is sent again; let this exception pass");
      this.redirect = redirect;
    }
  }

  /** Turns that exception into the redirect, before any catch-all handler sees it. */
  static final class Resolver implements HandlerExceptionResolver, Ordered {

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable ModelAndView resolveException(
        HttpServletRequest request,
        HttpServletResponse response,
        @Nullable Object handler,
        Exception failure) {
      if (!(failure instanceof Replayed replayed)) {
        return null;
      }
      Redirects.send(replayed.redirect, request, response);
      return new ModelAndView();
    }
  }
}
