package com.example.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.autoconfigure.PoolRegistrar;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;

abstract class Slice {

    @Test
    void theSliceKeepsItsEmbeddedDatabase(
            @Autowired Tasks tasks, @Autowired DataSource database, @Autowired ApplicationContext context) {
        tasks.save(new Task());

        assertThat(tasks.count()).isOne();
        assertThat(database).isInstanceOf(EmbeddedDatabase.class);
        assertThat(context.getBeanNamesForType(PoolRegistrar.class)).isEmpty();
    }
}
