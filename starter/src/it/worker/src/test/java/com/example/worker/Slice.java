package com.example.worker;

import static org.assertj.core.api.Assertions.assertThat;

import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;

abstract class Slice {

    @Test
    void theSliceKeepsItsEmbeddedDatabase(@Autowired Tasks tasks, @Autowired DataSource database) {
        tasks.save(new Task());

        assertThat(tasks.count()).isOne();
        assertThat(database).isInstanceOf(EmbeddedDatabase.class);
    }
}
