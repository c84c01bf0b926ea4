package dev.idempotent.brokers;

import dev.idempotent.servers.Ports;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.store.config.MessageStoreConfig;
import org.apache.rocketmq.store.ha.DefaultHAService;

/** A name server and a broker on loopback. Takes their ports and a directory. */
public final class RocketMqServer {

  static final String STARTED = "RocketMQ has started";

  private RocketMqServer() {}

  public static void main(String[] args) throws Exception {
    System.setProperty(
        RemotingCommand.REMOTING_VERSION_KEY, String.valueOf(MQVersion.CURRENT_VERSION));
    NamesrvController names =
        new NamesrvController(new NamesrvConfig(), onLoopback(args[0]), new NettyClientConfig());
    names.initialize();
    names.start();

    BrokerConfig settings = new BrokerConfig();
    settings.setBrokerName("broker");
    settings.setBrokerIP1(Ports.HOST);
    settings.setBrokerIP2(Ports.HOST);
    settings.setNamesrvAddr(Ports.HOST + ":" + args[0]);
    settings.setBrokerFastFailureEnable(false);
    MessageStoreConfig store = new MessageStoreConfig();
    store.setStorePathRootDir(args[2] + "/store");
    store.setMappedFileSizeCommitLog(32 << 20);
    store.setTimerWheelEnable(false);
    store.setMessageDelayLevel("1s ".repeat(18).strip());
    BrokerController broker =
        new BrokerController(settings, onLoopback(args[1]), new NettyClientConfig(), store);
    broker.initialize();
    broker.start();
    System.out.println(STARTED);
  }

  private static NettyServerConfig onLoopback(String port) {
    NettyServerConfig config = new NettyServerConfig();
    config.setBindAddress(Ports.HOST);
    config.setListenPort(Integer.parseInt(port));
    return config;
  }

  /** Named under META-INF/service. The default would listen for replicas on every interface. */
  public static final class NoReplicas extends DefaultHAService {
    @Override
    public void start() {}
  }
}
