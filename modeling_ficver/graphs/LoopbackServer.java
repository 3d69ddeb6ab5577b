import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;

/** Runs CoreNLP's server on 127.0.0.1. Left alone it answers every machine, and it has no option against that. */
public class LoopbackServer extends HttpServerProvider {
    private final HttpServerProvider usual = HttpServerProvider.provider();

    public static void main(String[] arguments) throws Exception {
        Field provider = HttpServerProvider.class.getDeclaredField("provider");
        provider.setAccessible(true);
        provider.set(null, new LoopbackServer());
        Class<?> server = Class.forName("edu.stanford.nlp.pipeline.StanfordCoreNLPServer");
        server.getMethod("main", String[].class).invoke(null, (Object) arguments);
    }

    @Override
    public HttpServer createHttpServer(InetSocketAddress address, int backlog) throws IOException {
        return usual.createHttpServer(new InetSocketAddress("127.0.0.1", address.getPort()), backlog);
    }

    @Override
    public HttpsServer createHttpsServer(InetSocketAddress address, int backlog) throws IOException {
        return usual.createHttpsServer(new InetSocketAddress("127.0.0.1", address.getPort()), backlog);
    }
}
