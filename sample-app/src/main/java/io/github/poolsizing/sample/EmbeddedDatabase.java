package io.github.poolsizing.sample;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.Closeable;
import java.io.IOException;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** A real PostgreSQL server in a temporary directory, used through a role with no special rights. */
public final class EmbeddedDatabase implements JdbcConnectionDetails, Closeable {

    private final EmbeddedPostgres server;

    /** Starts a server that stops when it is closed, or else with the JVM. */
    public EmbeddedDatabase(int maxConnections) throws IOException {
        this(maxConnections, true);
    }

    EmbeddedDatabase(int maxConnections, boolean stopWithJvm) throws IOException {
        server = EmbeddedPostgres.builder()
                .setRegisterShutdownHook(stopWithJvm)
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("max_connections", String.valueOf(maxConnections))
                .start();
        administrator().execute("create role sample login");
        administrator().execute("grant create on database postgres to sample");
    }

    /** Creates the function of docs/databases.md, by which the role can read the server's cores. */
    public void revealCores() {
        ResourceDatabasePopulator script = new ResourceDatabasePopulator(new ClassPathResource("db/cores.sql"));
        // The function's body is quoted in a way that only the driver can split.
        script.setSeparator(ScriptUtils.EOF_STATEMENT_SEPARATOR);
        script.execute(server.getPostgresDatabase());
    }

    /** Runs SQL as the superuser, outside any pool. */
    public JdbcTemplate administrator() {
        return new JdbcTemplate(server.getPostgresDatabase());
    }

    /** Counts the role's connections as the server sees them. */
    public int connections() {
        return administrator()
                .queryForList("select pid from pg_stat_activity where usename = ?", getUsername())
                .size();
    }

    @Override
    public String getJdbcUrl() {
        return "jdbc:postgresql://127.0.0.1:" + server.getPort() + "/postgres";
    }

    @Override
    public String getUsername() {
        return "sample";
    }

    @Override
    public String getPassword() {
        return "";
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
