package com.example.kotlin

import dev.idempotent.Idempotent
import dev.idempotent.OnDuplicate.REPLAY
import dev.idempotent.spring.web.Debounce
import dev.idempotent.spring.web.IdempotencyKey
import dev.idempotent.spring.web.NoRepeatSubmit
import dev.idempotent.spring.web.SubmitToken
import dev.idempotent.spring.web.SubmitTokens
import jakarta.servlet.Filter
import jakarta.servlet.FilterChain
import jakarta.servlet.ServletRequest
import jakarta.servlet.ServletResponse
import jakarta.servlet.http.HttpServletRequest
import jakarta.servlet.http.HttpServletRequestWrapper
import java.security.Principal
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.withContext
import org.springframework.boot.WebApplicationType
import org.springframework.http.ResponseEntity
import org.springframework.stereotype.Controller
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.PostMapping
import org.springframework.web.bind.annotation.RequestBody
import org.springframework.web.bind.annotation.RequestParam
import org.springframework.web.bind.annotation.ResponseBody
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.server.ServerWebExchange
import org.springframework.web.server.WebFilter
import org.springframework.web.server.WebFilterChain
import reactor.core.publisher.Mono

private const val RULE = "idempotent.http.rules[0].paths=/ruled/**"
private const val PATIENCE = "idempotent.store-timeout=20s"
private val shared =
    listOf(Payments::class, Audit::class, Database::class, Guarded::class, Unguarded::class, NotForProxies::class)

val mvc by lazy { start(WebApplicationType.SERVLET, shared + Forms::class + ServletSignIn::class, RULE, PATIENCE) }

val webFlux by lazy { start(WebApplicationType.REACTIVE, shared + ReactiveSignIn::class, RULE, PATIENCE) }

/** Each handler fails on its first run. */
@RestController
class Guarded {
    private suspend fun work(id: String): Int {
        delay(1)
        return count(id).also { check(it > 1) }
    }

    @IdempotencyKey
    @PostMapping("/header/{id}")
    suspend fun place(@PathVariable id: String, @RequestBody order: Order): ResponseEntity<Receipt> =
        ResponseEntity.status(201).body(Receipt(order.id, work(id)))

    @IdempotencyKey
    @PostMapping("/header-unit/{id}")
    suspend fun unit(@PathVariable id: String) {
        work(id)
    }

    @IdempotencyKey
    @PostMapping("/header-flow/{id}")
    fun headerFlow(@PathVariable id: String): Flow<Int> = flow { emit(work(id)) }

    @IdempotencyKey
    @PostMapping("/header-lines/{id}", produces = ["application/x-ndjson"])
    suspend fun headerLines(@PathVariable id: String): Flow<Int> = flow { emit(work(id)) }

    @PostMapping("/ruled/{id}") suspend fun ruled(@PathVariable id: String): Int = work(id)

    @Idempotent(key = "#id.value", onDuplicate = REPLAY)
    @PostMapping("/replay/{id}")
    suspend fun replay(@PathVariable id: OrderId, @RequestParam tip: Int = 5): Receipt =
        Receipt(OrderId("tip $tip"), work(id.value))

    @NoRepeatSubmit(ttl = 600)
    @PostMapping("/repeat/{id}")
    suspend fun repeat(@PathVariable id: String, @RequestBody order: Order): Int = work(id)

    @NoRepeatSubmit(ttl = 600)
    @PostMapping("/repeat-flow/{id}")
    fun repeatFlow(@PathVariable id: String): Flow<Int> = flow { emit(work(id)) }

    @Debounce(window = "2500ms")
    @PostMapping("/debounce/{id}")
    suspend fun debounce(@PathVariable id: String): Int = count(id)

    @Debounce(window = "2500ms")
    @PostMapping("/debounce-flow/{id}")
    fun debounceFlow(@PathVariable id: String): Flow<Int> = flow { emit(count(id)) }
}

@RestController
class Unguarded(private val payments: Payments) {
    @PostMapping("/calls-blocking/{id}")
    suspend fun blocking(@PathVariable id: String): Int =
        withContext(Dispatchers.IO) { payments.keylessBlocking(id) }

    @PostMapping("/calls-suspending/{id}")
    suspend fun suspending(@PathVariable id: String): Int =
        withContext(Dispatchers.IO) { payments.keyless(Order(OrderId(id), Cents(1))) }

    @PostMapping("/calls-in-flow/{id}")
    fun inFlow(@PathVariable id: String): Flow<Int> =
        flow { emit(payments.keylessBlocking(id)) }.flowOn(Dispatchers.IO)

    /** On a servlet's thread, a replay is there before the function has suspended. */
    @PostMapping("/value-classes/{id}")
    suspend fun valueClasses(@PathVariable id: String): String =
        payments.rename(OrderId(id)).value + " " + payments.confirm("$id.").getOrNull()
}

@RestController
class NotForProxies {
    @PostMapping("/mono") suspend fun mono(): Mono<String> = Mono.just("as without the starter")
}

@Controller
class Forms(private val tokens: SubmitTokens) {
    @PostMapping("/token") @ResponseBody fun token(): String = tokens.issue()

    @SubmitToken
    @PostMapping("/form/{id}")
    @ResponseBody
    suspend fun once(@PathVariable id: String): Int =
        withContext(Dispatchers.IO) { count(id).also { check(it > 1) } }

    @SubmitToken
    @PostMapping("/form-flow/{id}")
    @ResponseBody
    fun onceFlow(@PathVariable id: String): Flow<Int> = flow { emit(count(id).also { check(it > 1) }) }

    @SubmitToken(onDuplicate = REPLAY)
    @PostMapping("/redirect/{id}")
    suspend fun redirect(@PathVariable id: String): String =
        withContext(Dispatchers.IO) { "redirect:/done/" + count(id).also { check(it > 1) } }
}

class ServletSignIn : Filter {
    override fun doFilter(request: ServletRequest, response: ServletResponse, chain: FilterChain) {
        val user = (request as HttpServletRequest).getHeader("User")
        val signedIn =
            object : HttpServletRequestWrapper(request) {
                override fun getUserPrincipal() = Principal { user }
            }
        chain.doFilter(signedIn, response)
    }
}

@org.springframework.core.annotation.Order(0)
class ReactiveSignIn : WebFilter {
    override fun filter(exchange: ServerWebExchange, chain: WebFilterChain): Mono<Void> {
        val user = Principal { exchange.request.headers.getFirst("User") }
        return chain.filter(exchange.mutate().principal(Mono.just(user)).build())
    }
}
