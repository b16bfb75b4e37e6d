package bench;

import static com.datastax.oss.driver.api.core.config.DefaultDriverOption.*;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Connects with one I/O thread, and with settings that let a session close at once. */
final class Sessions {
  private static final int PAGE_SIZE = 100_000; // that of ../../workload.hpp

  /** Like the other clients, this one does not verify the benchmark's throwaway certificate. */
  private static final class TrustingManager implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String kind) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String kind) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }

  private Sessions() {}

  static CqlSession connect(Options options) throws GeneralSecurityException {
    // A connection's memory grows with this. An open loop may fall far behind.
    int mostRequests =
        options.way().equals("paced") ? 32_000 : Math.max(1024, 2 * options.inFlight());
    DriverConfigLoader config =
        DriverConfigLoader.programmaticBuilder()
            .withString(PROTOCOL_VERSION, "V4")
            .withString(PROTOCOL_COMPRESSION, options.lz4() ? "lz4" : "none")
            .withString(LOAD_BALANCING_POLICY_CLASS, "DcInferringLoadBalancingPolicy")
            .withString(REQUEST_CONSISTENCY, "LOCAL_QUORUM")
            .withInt(REQUEST_PAGE_SIZE, PAGE_SIZE)
            .withDuration(REQUEST_TIMEOUT, Duration.ofSeconds(12))
            .withInt(CONNECTION_MAX_REQUESTS, mostRequests)
            .withDuration(COALESCER_INTERVAL, Duration.ofNanos(options.coalesceMicros() * 1000L))
            .withInt(NETTY_IO_SIZE, 1)
            .withInt(NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
            .withInt(NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
            .build();
    CqlSessionBuilder builder =
        CqlSession.builder()
            .addContactPoint(new InetSocketAddress("127.0.0.1", options.port()))
            .withConfigLoader(config);
    if (options.tls()) {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {new TrustingManager()}, null);
      builder.withSslContext(context);
    }
    return builder.build();
  }
}
