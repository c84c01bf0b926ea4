package com.example.kotlin

import dev.idempotent.Idempotent
import dev.idempotent.servers.RabbitServer
import dev.idempotent.servers.RedisServer
import java.time.Duration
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
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker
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
class RabbitOrders(private val deliveries: Deliveries) {
    @RabbitListener(id = "orders", queuesToDeclare = [Queue("kotlin.orders")])
    @Idempotent(key = "@deliveries.seen(#id)")
    suspend fun on(id: String) = deliveries.handle(id)
}

@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ListenersTest {
    protected val redis: RedisServer = RedisServer.start()
    protected abstract val app: ConfigurableApplicationContext
    protected abstract val container: Lifecycle

    protected abstract fun send(id: String)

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

    private fun drain() {
        val last = newId()
        send(last)
        eventually { runsOf(last) == 1 }
    }

    private fun eventually(condition: () -> Boolean) = await().atMost(Duration.ofSeconds(60)).until(condition)
}

class KafkaTest : ListenersTest() {
    private val broker = EmbeddedKafkaKraftBroker(1, 1, "orders").apply { afterPropertiesSet() }
    override val app =
        start(
            WebApplicationType.NONE,
            listOf(Deliveries::class, KafkaOrders::class),
            "spring.kafka.bootstrap-servers=" + broker.brokersAsString,
            "spring.kafka.consumer.auto-offset-reset=earliest",
            redis = redis,
        )
    override val container = app.getBean<KafkaListenerEndpointRegistry>().getListenerContainer("orders")!!

    @Suppress("UNCHECKED_CAST")
    override fun send(id: String) {
        (app.getBean("kafkaTemplate") as KafkaTemplate<String, String>).send("orders", id).get()
    }

    @AfterAll
    override fun stop() {
        super.stop()
        broker.destroy()
    }
}

class RabbitTest : ListenersTest() {
    private val broker = RabbitServer.shared()
    override val app =
        start(
            WebApplicationType.NONE,
            listOf(Deliveries::class, RabbitOrders::class),
            "spring.rabbitmq.host=" + broker.host(),
            "spring.rabbitmq.port=" + broker.port(),
            "spring.rabbitmq.username=" + broker.username(),
            "spring.rabbitmq.password=" + broker.password(),
            redis = redis,
        )
    override val container = app.getBean<RabbitListenerEndpointRegistry>().getListenerContainer("orders")!!

    override fun send(id: String) = app.getBean<RabbitTemplate>().convertAndSend("kotlin.orders", id as Any)
}
