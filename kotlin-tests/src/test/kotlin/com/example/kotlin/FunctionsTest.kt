package com.example.kotlin

import dev.idempotent.IdempotentCall
import java.io.IOException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineExceptionHandler
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.getBean
import org.springframework.jdbc.datasource.DataSourceTransactionManager
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.transaction.reactive.TransactionSynchronization
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait
import org.springframework.transaction.support.TransactionTemplate
import reactor.core.publisher.Mono

@Tag("server")
class FunctionsTest {
    private val payments = webFlux.getBean<Payments>()
    private val transactions = TransactionalOperator.create(webFlux.getBean<R2dbcTransactionManager>())
    private val background = CoroutineScope(SupervisorJob() + CoroutineExceptionHandler { _, _ -> })
    private val id = newId()
    private val order = Order(OrderId(id), Cents(250))

    @Test
    fun `of concurrent calls one runs, and a retry gets its data class`() = test {
        val answers = List(20) { async { onceSettled { payments.pay(order) } } }.awaitAll()

        assertThat(answers).containsOnly(Receipt(order.id, 1, listOf("tea")).toString())
        assertThat(outcome { payments.pay(order.copy(price = Cents(1))) }).isEqualTo("key_reused")
    }

    @Test
    fun `an exception after a suspension frees the key, unless keepOn lists it`() = test {
        assertThat(outcome { payments.run(id) { delay(1); error("no") } }).isEqualTo("IllegalStateException")
        assertThat(outcome { payments.run(id) { delay(1); throw IOException() } }).isEqualTo("IOException")
        assertThat(outcome { payments.run(id) {} }).isEqualTo("outcome_unknown")
    }

    @Test
    fun `the work goes on when its caller is cancelled`() = test {
        val started = CompletableDeferred<Unit>()
        val finish = CompletableDeferred<Unit>()
        val caller = launch { payments.run(id) { started.complete(Unit); finish.await(); count(id) } }
        started.await()
        caller.cancelAndJoin()

        assertThat(outcome { payments.run(id) {} }).isEqualTo("request_in_progress")
        finish.complete(Unit)
        assertThat(onceSettled { payments.run(id) {} }).isEqualTo("duplicate_request")
        assertThat(runsOf(id)).isEqualTo(1)
    }

    @Test
    fun `a time-out inside the function leaves the outcome unknown`() = test {
        assertThat(outcome { payments.run(id) { withTimeout(1) { awaitCancellation() } } })
            .isEqualTo("TimeoutCancellationException")
        assertThat(outcome { payments.run(id) {} }).isEqualTo("outcome_unknown")
    }

    @Test
    fun `a flow claims on each collection, and ends as a Flux does`() = test {
        val failsOnce = payments.stream(id) { emit("a"); check(count(id) > 1); emit("b") }

        assertThat(runsOf(id)).isZero()
        assertThat(outcome { failsOnce.toList() }).isEqualTo("IllegalStateException")
        assertThat(failsOnce.toList()).containsExactly("a", "b")
        assertThat(outcome { failsOnce.toList() }).isEqualTo("duplicate_request")

        val endless = payments.stream(newId()) { emit("a"); awaitCancellation() }
        assertThat(endless.first()).isEqualTo("a")
        assertThat(onceSettled { endless.first() }).isEqualTo("outcome_unknown")
    }

    @Test
    fun `a suspend function may return a flow`() = test {
        assertThat(payments.open(id).toList()).containsExactly(1)
        assertThat(outcome { payments.open(id).toList() }).isEqualTo("duplicate_request")
    }

    @Test
    fun `a key follows the commit of its own transaction`() = test {
        assertThat(outcome { payments.write(id) { onCommit(failBefore) } }).isEqualTo("IllegalStateException")
        assertThat(outcome { payments.write(id) { onCommit(failAfter) } }).isEqualTo("IllegalStateException")
        assertThat(outcome { payments.write(id) {} }).isEqualTo("duplicate_request")

        assertThat(outcome { payments.writeAll(id) { onCommit(failBefore) }.toList() }).isNotEqualTo("[]")
        assertThat(outcome { payments.writeAll(id) { onCommit(failAfter) }.toList() }).doesNotContain("duplicate")
        assertThat(outcome { payments.writeAll(id) {}.toList() }).isEqualTo("duplicate_request")
    }

    @Test
    fun `a key follows its caller's transaction`() = test {
        transactions.executeAndAwait { payments.write(id) { count(id) }; it.setRollbackOnly() }
        transactions.executeAndAwait { payments.write(id) { count(id) } }

        assertThat(outcome { payments.write(id) { count(id) } }).isEqualTo("duplicate_request")
        assertThat(runsOf(id)).isEqualTo(2)
    }

    @Test
    fun `in its caller's transaction the work is cancelled with the caller`() = test {
        val started = CompletableDeferred<Unit>()
        val caller = launch {
            transactions.executeAndAwait { payments.run(id) { started.complete(Unit); awaitCancellation() } }
        }
        started.await()
        caller.cancelAndJoin()

        assertThat(onceSettled { payments.run(id) {} }).isEqualTo("outcome_unknown")
    }

    @Test
    fun `a blocking transaction, which commits before the work starts, completes no key`() = test {
        assertThat(outcome { payments.writeBlocking(id) { error("no") } }).isEqualTo("IllegalStateException")
        assertThat(payments.writeBlocking(id) { "ran" }).isEqualTo("ran")
    }

    @Test
    fun `a function that returns Unit is skipped`() = test {
        repeat(2) { payments.notify(id) }
        assertThat(runsOf(id)).isEqualTo(1)
    }

    @Test
    fun `a default argument counts as its value, and the continuation does not count`() = test {
        assertThat(payments.keyless(order)).isEqualTo(1)
        assertThat(outcome { payments.keyless(order.copy(), 1) }).isEqualTo("duplicate_request")
        assertThat(payments.keyless(order, 2)).isEqualTo(2)
        assertThat(payments.keyless(order.copy(price = Cents(1)))).isEqualTo(3)
    }

    @Test
    fun `value classes are keys and results`() = test {
        repeat(2) { assertThat(payments.book(order.id, Cents(1)).value).isEqualTo("booked 1") }
        assertThat(payments.book(order.id, Cents(2)).value).isEqualTo("booked 2")
        repeat(2) { assertThat(payments.rename(order.id).value).isEqualTo("renamed 3") }
        repeat(2) { assertThat(payments.price(order.id).amount).isEqualTo(4) }
    }

    @Test
    fun `a failed Result frees the key, and releaseIf and REPLAY see a successful one's value`() = test {
        val other = newId()
        assertThat(List(4) { payments.attempt(id).getOrNull()?.number }).containsExactly(null, 2, 3, 3)
        assertThat(List(4) { payments.attemptBlocking(other).getOrNull()?.number }).containsExactly(null, 2, 3, 3)
    }

    @Test
    fun `a Result of Unit is replayed`() = test {
        repeat(2) { assertThat(payments.confirm(id).getOrNull()).isEqualTo(Unit) }
    }

    @Test
    fun `a Deferred holds the key until it completes`() = test {
        val work = CompletableDeferred<Receipt>()
        val first = payments.later(id) { work }
        assertThat(outcome { payments.later(id) { work } }).isEqualTo("request_in_progress")
        work.completeExceptionally(IOException())
        assertThat(outcome { first.await() }).isEqualTo("IOException")

        repeat(2) {
            val lazy = { background.async(start = CoroutineStart.LAZY) { Receipt(order.id, count(id)) } }
            assertThat(payments.later(id, lazy).await()).isEqualTo(Receipt(order.id, 1))
        }
    }

    @Test
    fun `a Job that fails frees the key`() = test {
        repeat(3) { payments.launch(id) { background.launch { check(count(id) > 1) } }.join() }
        assertThat(runsOf(id)).isEqualTo(2)
    }

    @Test
    fun `cancelling a Deferred cancels its work, whose outcome is unknown`() = test {
        val work = background.async<Receipt> { awaitCancellation() }
        payments.later(id) { work }.cancel()

        work.join()
        assertThat(onceSettled { payments.later(id) { work } }).isEqualTo("outcome_unknown")
    }

    @Test
    fun `a burst on one thread is debounced`() = test {
        assertThat(List(3) { async { outcome { payments.save(id) } } }.awaitAll())
            .containsExactlyInAnyOrder("superseded", "superseded", "1")
    }

    @Test
    fun `the current call follows a coroutine to other threads, and into its transaction`() = test {
        val keys = mutableListOf<String>()
        val work: suspend () -> Unit = {
            keys += IdempotentCall.current().keyFor("charge")
            delay(1)
            keys += withContext(Dispatchers.IO) { IdempotentCall.current().keyFor("charge") }
            error("frees the key")
        }
        for (call in
            listOf<suspend () -> Any?>(
                { payments.run(id, work) },
                { payments.write(id, work) },
                { payments.stream(id) { work() }.toList() },
                { payments.writeAll(id) { work() }.toList() },
            )) {
            repeat(2) { assertThat(outcome(call)).isEqualTo("IllegalStateException") }
        }

        assertThat(keys.groupingBy { it }.eachCount().values).containsExactly(4, 4, 4, 4)
    }

    @Test
    fun `a nested call gives the current one back`() = test {
        payments.run(id) {
            val outer = IdempotentCall.current()
            assertThat(payments.charge(order)).isNotEqualTo(outer.keyFor("charge"))
            assertThat(IdempotentCall.current()).isSameAs(outer)
        }
        assertThat(IdempotentCall.find()).isEmpty()
    }

    @Test
    fun `a flow that suspends leaves no call on its thread`() {
        val named = flow { delay(1); emit(1) }.flowOn(CoroutineName("undispatched"))
        // A blocking transaction keeps the start of the work on this thread.
        TransactionTemplate(webFlux.getBean<DataSourceTransactionManager>()).executeWithoutResult {
            test { payments.stream(id) { named.collect { emit(it) } }.toList() }
        }
        assertThat(IdempotentCall.find()).isEmpty()
    }

    @Test
    fun `a sealed result comes back as its case, and an object as itself`() = test {
        val paid = Verdict.Paid(Cents(1))
        val review = Review(listOf(paid, Verdict.Declined))
        repeat(2) { assertThat(payments.review(id, review)).isEqualTo(review) }
    }

    /** The manual warns of this. */
    @Test
    fun `Spring's proxy gives a suspend function the default in place of an explicit null`() = test {
        assertThat(payments.note(id, null)).isEqualTo("default")
    }

    private suspend fun onCommit(callback: TransactionSynchronization) {
        TransactionSynchronizationManager.forCurrentTransaction()
            .awaitSingleOrNull()!!
            .registerSynchronization(callback)
    }

    private val failBefore =
        object : TransactionSynchronization {
            override fun beforeCommit(readOnly: Boolean) = Mono.error<Void>(IllegalStateException())
        }

    private val failAfter =
        object : TransactionSynchronization {
            override fun afterCommit() = Mono.error<Void>(IllegalStateException())
        }
}
