package io.github.poolsizing.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy between two ports on loopback, which can be pointed elsewhere or made to say nothing. */
final class Relay implements AutoCloseable {

    private static final int NOWHERE = 0;

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile int target;

    Relay(int target) throws IOException {
        this.target = target;
        threads.submit(() -> {
            while (!listener.isClosed()) {
                connect(listener.accept());
            }
            return null;
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Drops every connection, and leads new ones to this port. */
    synchronized void pointAt(int port) {
        target = port;
        sockets.forEach(this::drop);
    }

    /** Accepts new connections without ever answering. The open ones are dropped, or else swallow what is sent. */
    void fallSilent(boolean dropping) {
        if (dropping) {
            pointAt(NOWHERE);
        }
        target = NOWHERE;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        pointAt(NOWHERE);
        threads.shutdownNow();
    }

    private synchronized void connect(Socket client) throws IOException {
        sockets.add(client);
        if (target != NOWHERE) {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.add(server);
            threads.execute(() -> pipe(client, server));
            threads.execute(() -> pipe(server, client));
        }
    }

    private void pipe(Socket from, Socket to) {
        try {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                to.getOutputStream().write(buffer, 0, target == NOWHERE ? 0 : length);
            }
        } catch (IOException dropped) {
            // Either end may go at any time; that is the point.
        } finally {
            drop(from);
            drop(to);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
