package io.github.poolsizing.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

class OwnDatabaseTest {

    @Test
    void keepsToItsOwnSchema() throws IOException {
        try (EmbeddedDatabase theirs = new EmbeddedDatabase(100)) {
            JdbcTemplate sql = theirs.administrator();
            sql.execute("create table public.accounts as select 7 as aid, 1000 as balance");
            sql.execute("grant all on public.accounts to sample; grant all on schema public to sample");

            try (RunningSample sample = new RunningSample(
                    "--spring.datasource.url=" + theirs.getJdbcUrl(), "--spring.datasource.username=sample")) {
                sample.post("/accounts/7/deposits", "{\"amount\": 25}");
            }

            assertThat(sql.queryForList("select balance from poolsizing_sample.accounts where aid = 7", Long.class))
                    .containsExactly(25L);
            assertThat(sql.queryForList("select balance from public.accounts", Long.class))
                    .containsExactly(1000L);
            assertThat(sql.queryForList("select tablename from pg_tables where schemaname = 'public'", String.class))
                    .containsExactly("accounts");
        }
    }
}
