package com.acme;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** Application code with one bad habit per method, in a package of its own so that diagnosis has names to find. */
public final class Shop {

    private final DataSource pool;

    public Shop(DataSource pool) {
        this.pool = pool;
    }

    public void query(String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public void pay() throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection()) {
            connection.createStatement().execute("select 1");
            Bank.charge(100);
        }
    }

    public void payPartner() throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection()) {
            connection.createStatement().execute("select 1");
            callPartner();
        }
    }

    private static void callPartner() throws InterruptedException {
        Bank.charge(100);
    }

    /** Runs the statements in one transaction, and then keeps its locks for a while. */
    public void transact(long pauseMillis, String... statements) throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
            if (pauseMillis > 0) {
                Bank.charge(pauseMillis);
            }
            connection.commit();
        }
    }

    public void forgetToClose() throws SQLException {
        pool.getConnection().createStatement().execute("select 1");
    }

    /** Waits until the others hold their first connection too, and then asks for a second. */
    public void audit(CountDownLatch holders) throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection()) {
            holders.countDown();
            holders.await();
            Connection second = pool.getConnection();
            second.close();
            connection.isClosed();
        }
    }

    public void fanOut(ExecutorService children, CountDownLatch holders) throws Exception {
        try (Connection connection = pool.getConnection()) {
            holders.countDown();
            holders.await();
            Callable<Void> child = () -> {
                query("select 1");
                return null;
            };
            children.submit(child).get();
            connection.isClosed();
        }
    }

    public void fanOutToLatch(ExecutorService children) throws Exception {
        try (Connection connection = pool.getConnection()) {
            CountDownLatch done = new CountDownLatch(1);
            Future<?> child = children.submit(() -> {
                try {
                    query("select 1");
                    return null;
                } finally {
                    done.countDown();
                }
            });
            done.await();
            child.get();
            connection.isClosed();
        }
    }

    /** Walks down a tree with the same task for every level, each holding its connection until the next has ended. */
    public Future<?> descend(ExecutorService executor, int levels) {
        return executor.submit(() -> {
            try (Connection connection = pool.getConnection()) {
                connection.createStatement().execute("select pg_sleep(0.01)");
                return levels > 1 ? descend(executor, levels - 1).get() : null;
            }
        });
    }

    /** Streams rows to a slow reader, for as long as it takes. */
    public void export(CountDownLatch done) throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection();
                ResultSet rows = connection.createStatement().executeQuery("select generate_series(1, 1000)")) {
            boolean wanted = true;
            while (wanted && rows.next()) {
                wanted = !done.await(300, TimeUnit.MILLISECONDS);
            }
        }
    }

    public void handOver(ExecutorService workers) throws Exception {
        Connection connection = pool.getConnection();
        workers.submit(() -> {
            try (connection) {
                return connection.createStatement().execute("select pg_sleep(0.05)");
            }
        });
    }
}
