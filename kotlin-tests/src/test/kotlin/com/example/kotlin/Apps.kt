package com.example.kotlin

import dev.idempotent.IdempotencyException
import dev.idempotent.servers.RedisServer
import java.util.UUID
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicInteger
import kotlin.reflect.KClass
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.springframework.boot.WebApplicationType
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.context.ConfigurableApplicationContext

@EnableAutoConfiguration class Application

fun start(
    web: WebApplicationType,
    beans: List<KClass<*>>,
    vararg properties: String,
    redis: RedisServer = RedisServer.shared(),
): ConfigurableApplicationContext =
    SpringApplicationBuilder(Application::class.java, *beans.map { it.java }.toTypedArray())
        .web(web)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.data.redis.host=" + redis.host(),
            "spring.data.redis.port=" + redis.port(),
            "idempotent.store=redis",
            *properties,
        )
        .run()

fun newId() = UUID.randomUUID().toString()

private val runs = ConcurrentHashMap<String, AtomicInteger>()

/** Counts a run of the work, and returns which one it is. */
fun count(id: String) = runs.computeIfAbsent(id) { AtomicInteger() }.incrementAndGet()

fun runsOf(id: String) = runs[id]?.get() ?: 0

fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(60_000, body) }

/** Returns the result as text, or else the guard's error code or the exception's class. */
suspend fun outcome(call: suspend () -> Any?): String =
    try {
        call().toString()
    } catch (refusal: IdempotencyException) {
        refusal.code
    } catch (failure: Exception) {
        failure.javaClass.simpleName
    }

/** Calls until the first call's key has settled. */
suspend fun onceSettled(call: suspend () -> Any?): String {
    while (true) {
        val answer = outcome(call)
        if (answer != "request_in_progress") return answer
        delay(10)
    }
}
