package com.example.kotlin

import dev.idempotent.Idempotent
import dev.idempotent.IdempotentCall
import dev.idempotent.OnDuplicate.REPLAY
import dev.idempotent.OnDuplicate.SKIP
import dev.idempotent.spring.web.Debounce
import io.r2dbc.spi.ConnectionFactories
import io.r2dbc.spi.ConnectionFactory
import java.io.IOException
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.withContext
import org.aspectj.lang.ProceedingJoinPoint
import org.aspectj.lang.annotation.Around
import org.aspectj.lang.annotation.Aspect
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Configuration
import org.springframework.context.annotation.Primary
import org.springframework.jdbc.datasource.DataSourceTransactionManager
import org.springframework.jdbc.datasource.DriverManagerDataSource
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.stereotype.Service
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional

@JvmInline
value class OrderId(val value: String) {
    val short
        get() = value.take(4)
}

@JvmInline value class Cents(val amount: Long)

data class Order(val id: OrderId, val price: Cents, val note: String? = null)

data class Receipt(val order: OrderId, val number: Int, val lines: List<String> = listOf("none"))

sealed interface Verdict {
    object Declined : Verdict

    data class Paid(val cents: Cents) : Verdict
}

data class Review(val verdicts: List<Verdict>)

@Service
class Payments {
    @Idempotent(key = "#order.id.value", onDuplicate = REPLAY)
    suspend fun pay(order: Order): Receipt =
        withContext(Dispatchers.IO) { Receipt(order.id, count(order.id.value), listOf("tea")) }

    @Idempotent(key = "#id", keepOn = [IOException::class])
    suspend fun run(id: String, work: suspend () -> Any?): Any? = work()

    @Idempotent(key = "#id")
    fun stream(id: String, work: suspend FlowCollector<Any>.() -> Unit): Flow<Any> = flow(work)

    @Idempotent(key = "#id")
    suspend fun open(id: String): Flow<Int> {
        delay(1)
        return flow { emit(count(id)) }
    }

    @Idempotent(key = "#id")
    @Transactional
    suspend fun write(id: String, work: suspend () -> Any?): Any? = work()

    @Idempotent(key = "#id")
    @Transactional
    fun writeAll(id: String, work: suspend FlowCollector<Any>.() -> Unit): Flow<Any> = flow(work)

    @Idempotent(key = "#id")
    @Transactional("blocking")
    suspend fun writeBlocking(id: String, work: suspend () -> Any?): Any? = work()

    @Idempotent(key = "#id", onDuplicate = SKIP)
    suspend fun notify(id: String) {
        count(id)
    }

    @Idempotent suspend fun keyless(order: Order, times: Int = 1): Int = count(order.id.value)

    @Idempotent fun keylessBlocking(id: String): Int = count(id)

    @Idempotent(key = "{#id.value, #price.amount}", onDuplicate = REPLAY)
    fun book(id: OrderId, price: Cents): OrderId = OrderId("booked " + count(id.value))

    @Idempotent(key = "#id.value", onDuplicate = REPLAY)
    suspend fun rename(id: OrderId): OrderId = OrderId("renamed " + count(id.value))

    @Idempotent(key = "#id.value", onDuplicate = REPLAY)
    suspend fun price(id: OrderId): Cents = Cents(count(id.value).toLong())

    @Idempotent(key = "#id", onDuplicate = REPLAY, releaseIf = "#result.number == 2")
    suspend fun attempt(id: String): Result<Receipt> = attemptBlocking(id)

    @Idempotent(key = "#id", onDuplicate = REPLAY, releaseIf = "#result.number == 2")
    fun attemptBlocking(id: String): Result<Receipt> = runCatching {
        Receipt(OrderId("a"), count(id).also { check(it > 1) })
    }

    @Idempotent(key = "#id", onDuplicate = REPLAY)
    suspend fun confirm(id: String): Result<Unit> = runCatching { check(count(id) == 1) }

    @Idempotent(key = "#id", onDuplicate = REPLAY, compare = "#id")
    fun later(id: String, work: () -> Deferred<Receipt>): Deferred<Receipt> = work()

    @Idempotent(key = "#id", onDuplicate = SKIP) fun launch(id: String, work: () -> Job): Job = work()

    @Idempotent(key = "#id", onDuplicate = REPLAY, compare = "#id")
    suspend fun review(id: String, review: Review): Review = review

    @Idempotent(key = "#id") suspend fun note(id: String, text: String? = "default"): String? = text

    @Idempotent(key = "#order.id.value")
    suspend fun charge(order: Order): String =
        withContext(Dispatchers.IO) { IdempotentCall.current().keyFor("charge") }

    @Debounce(key = "#id", window = "700ms")
    suspend fun save(id: String): Int = count(id)
}

/** Somebody else's advice, between the guard and the transaction. It binds an argument. */
@Aspect
@org.springframework.core.annotation.Order(Int.MAX_VALUE - 1)
class Audit {
    @Around("execution(* com.example.kotlin.Payments.*(..)) && args(first, ..)")
    fun around(call: ProceedingJoinPoint, first: Any?): Any? = call.proceed()
}

@Configuration(proxyBeanMethods = false)
@EnableTransactionManagement
class Database {
    @Bean fun connections(): ConnectionFactory = ConnectionFactories.get("r2dbc:h2:mem:///kotlin;DB_CLOSE_DELAY=-1")

    @Bean @Primary fun reactive(connections: ConnectionFactory) = R2dbcTransactionManager(connections)

    @Bean fun blocking() = DataSourceTransactionManager(DriverManagerDataSource("jdbc:h2:mem:kotlin"))
}
