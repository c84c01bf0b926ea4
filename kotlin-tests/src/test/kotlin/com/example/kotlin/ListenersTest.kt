package com.example.kotlin

import dev.idempotent.Idempotent
import dev.idempotent.servers.RabbitServer
import dev.idempotent.servers.RedisServer
import dev.idempotent.spring.HandlesMessages
import java.time.Duration
import kotlin.reflect.KClass
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.amqp.rabbit.annotation.Queue
import org.springframework.amqp.rabbit.annotation.RabbitListener
import org.springframework.amqp.rabbit.core.RabbitTemplate
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry
import org.springframework.beans.factory.getBean
import org.springframework.boot.WebApplicationType
import org.springframework.context.ConfigurableApplicationContext
import org.springframework.context.Lifecycle
import org.springframework.kafka.annotation.KafkaListener
import org.springframework.kafka.config.KafkaListenerEndpointRegistry
import org.springframework.kafka.core.KafkaTemplate
import org.springframework.kafka.support.Acknowledgment
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker
import org.springframework.kafka.test.utils.KafkaTestUtils
import org.springframework.stereotype.Component

@Component("deliveries")
class Deliveries {
    /** The key, so that a test can tell when a message has reached the guard. */
    fun seen(id: String) = id.also { count("seen $id") }

    suspend fun handle(id: String) {
        delay(1)
        val run = withContext(Dispatchers.IO) { count(id) }
        check(run > 1 || !id.startsWith("fails once"))
    }
}

@Component
class KafkaOrders(private val deliveries: Deliveries) {
    @KafkaListener(id = "orders", topics = ["orders"])
    @Idempotent(key = "@deliveries.seen(#id)")
    suspend fun on(id: String) = deliveries.handle(id)
}

@Component
class KafkaByHand(private val deliveries: Deliveries) {
    @KafkaListener(id = "by-hand", topics = ["by-hand"])
    @Idempotent(key = "@deliveries.seen(#id)")
    suspend fun on(id: String, ack: Acknowledgment) {
        deliveries.handle(id)
        ack.acknowledge()
    }
}

@Component
class RabbitOrders(private val deliveries: Deliveries) {
    @RabbitListener(id = "orders", queuesToDeclare = [Queue("kotlin.orders")])
    @Idempotent(key = "@deliveries.seen(#id)")
    suspend fun on(id: String) = deliveries.handle(id)
}

@Component
class Marked {
    @HandlesMessages("calls")
    @Idempotent(key = "@deliveries.seen(#id)")
    fun handle(id: String) {
        count(id)
    }
}

private suspend fun Marked.call(id: String) =
    if (id.startsWith("elsewhere")) withContext(Dispatchers.IO) { handle(id) } else handle(id)

@Component
class KafkaCalls(private val marked: Marked) {
    @KafkaListener(id = "calls", topics = ["calls"]) suspend fun on(id: String) = marked.call(id)
}

@Component
class RabbitCalls(private val marked: Marked) {
    @RabbitListener(queuesToDeclare = [Queue("kotlin.calls")]) suspend fun on(id: String) = marked.call(id)
}

@Component
class RabbitKeyless {
    @RabbitListener(id = "keyless", queuesToDeclare = [Queue("kotlin.keyless")])
    @Idempotent(key = "@deliveries.seen(#id).isEmpty() ? #id : null")
    suspend fun on(id: String) {}
}

@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ListenersTest {
    protected val redis: RedisServer = RedisServer.start()
    protected abstract val app: ConfigurableApplicationContext
    protected abstract val container: Lifecycle

    protected abstract fun send(id: String, to: String = "orders")

    /** Starts an application whose unguarded listener calls a service. */
    protected abstract fun startCaller(): ConfigurableApplicationContext

    @AfterAll
    open fun stop() {
        app.close()
        redis.close()
    }

    @Test
    fun `duplicates are skipped and acknowledged`() {
        val id = newId()
        repeat(3) { send(id) }
        drain()
        container.stop()
        container.start()
        drain()

        assertThat(runsOf(id)).isEqualTo(1)
        assertThat(runsOf("seen $id")).isEqualTo(3)
    }

    @Test
    fun `a failure after a suspension frees the key`() {
        val id = "fails once " + newId()
        repeat(3) { send(id) }
        eventually { runsOf(id) >= 2 }
        drain()

        assertThat(runsOf(id)).isEqualTo(2)
    }

    @Test
    fun `a message that waits for the store is not acknowledged when its consumer stops`() {
        val id = newId()
        redis.stop()
        send(id)
        eventually { runsOf("seen $id") > 0 }
        container.stop()
        redis.restart()
        assertThat(runsOf(id)).isZero()

        container.start()
        eventually { runsOf(id) == 1 }
    }

    @Test
    fun `a message that waits in a service survives a shutdown`() {
        for (id in listOf("on the consumer's thread " + newId(), "elsewhere " + newId())) {
            startCaller().use {
                redis.stop()
                send(id, "calls")
                eventually { runsOf("seen $id") > 0 }
            }
            redis.restart()
            assertThat(runsOf(id)).isZero()

            startCaller().use { eventually { runsOf(id) == 1 } }
        }
    }

    private fun drain() {
        val last = newId()
        send(last)
        eventually { runsOf(last) == 1 }
    }

    protected fun eventually(condition: () -> Boolean) = await().atMost(Duration.ofSeconds(60)).until(condition)
}

class KafkaTest : ListenersTest() {
    private val broker = EmbeddedKafkaKraftBroker(1, 1, "orders", "calls", "by-hand").apply { afterPropertiesSet() }
    override val app = startWith(listOf(KafkaOrders::class))

    override fun startCaller() = startWith(listOf(KafkaCalls::class, Marked::class))

    private fun startWith(beans: List<KClass<*>>, vararg properties: String) =
        start(
            WebApplicationType.NONE,
            beans + Deliveries::class,
            "spring.kafka.bootstrap-servers=" + broker.brokersAsString,
            "spring.kafka.consumer.auto-offset-reset=earliest",
            *properties,
            redis = redis,
        )
    override val container = app.getBean<KafkaListenerEndpointRegistry>().getListenerContainer("orders")!!

    @Suppress("UNCHECKED_CAST")
    override fun send(id: String, to: String) {
        (app.getBean("kafkaTemplate") as KafkaTemplate<String, String>).send(to, id).get()
    }

    @Test
    fun `with manual acknowledgement a duplicate is acknowledged for the function`() {
        val id = newId()
        repeat(3) { send(id, "by-hand") }

        startWith(listOf(KafkaByHand::class), "spring.kafka.listener.ack-mode=manual").use {
            eventually { KafkaTestUtils.getCurrentOffset(broker.brokersAsString, "by-hand", "by-hand", 0)?.offset() == 3L }
        }

        assertThat(runsOf(id)).isEqualTo(1)
    }

    @AfterAll
    override fun stop() {
        super.stop()
        broker.destroy()
    }
}

class RabbitTest : ListenersTest() {
    private val broker = RabbitServer.shared()
    override val app = startWith(listOf(RabbitOrders::class, RabbitKeyless::class), requeue = true)

    override fun startCaller() = startWith(listOf(RabbitCalls::class, Marked::class), requeue = false)

    private fun startWith(beans: List<KClass<*>>, requeue: Boolean) =
        start(
            WebApplicationType.NONE,
            beans + Deliveries::class,
            "spring.rabbitmq.listener.simple.default-requeue-rejected=$requeue",
            "spring.rabbitmq.host=" + broker.host(),
            "spring.rabbitmq.port=" + broker.port(),
            "spring.rabbitmq.username=" + broker.username(),
            "spring.rabbitmq.password=" + broker.password(),
            redis = redis,
        )
    override val container = app.getBean<RabbitListenerEndpointRegistry>().getListenerContainer("orders")!!

    override fun send(id: String, to: String) = app.getBean<RabbitTemplate>().convertAndSend("kotlin.$to", id as Any)

    @Test
    fun `a refused message is not requeued in a hot loop`() {
        val id = newId()
        val start = System.nanoTime()
        send(id, "keyless")
        eventually { runsOf("seen $id") >= 4 }
        app.getBean<RabbitListenerEndpointRegistry>().getListenerContainer("keyless")!!.stop()

        assertThat(runsOf("seen $id").toLong()).isLessThan(4 + Duration.ofNanos(System.nanoTime() - start).seconds)
    }
}
