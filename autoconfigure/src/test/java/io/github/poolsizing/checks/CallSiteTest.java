package io.github.poolsizing.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.diagnosis.ApplicationCode;
import io.github.poolsizing.settings.Check;
import io.github.poolsizing.settings.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class CallSiteTest {

    @ParameterizedTest
    @CsvSource({
        "com.acme.Orders,       lambda$place$3, com.acme.Orders.place",
        "com.acme.Orders,       place$lambda$0, com.acme.Orders.place",
        "com.acme.Orders$2,     run,            com.acme.Orders.run",
        "com.acme.Orders$Batch, <init>,         com.acme.Orders.Batch.new",
        "com.acme.Orders,       place it-now,   com.acme.Orders.place_it_now"
    })
    void anEntryHasNoNumberThatAnEditMovesAndCanBePasted(String type, String method, String expected) {
        String entry = Check.NESTED_TOO_DEEP.entry(CallSite.method(frame(type, method)));

        assertThat(entry).isEqualTo("NESTED_TOO_DEEP:" + expected);
        StandardEnvironment pasted = new StandardEnvironment();
        pasted.getPropertySources().addFirst(new MapPropertySource("test", Map.of("poolsizing.checks.allow", entry)));
        ConfigurationPropertySources.attach(pasted);
        assertThat(Settings.read(pasted).checks("dataSource").allowed()).containsExactly(entry);
    }

    @Test
    void aLibraryIsNamedWhereTheApplicationHasNoFrame() {
        StackTraceElement library = frame("org.quartz.impl.JobStore", "acquire");

        CallSite site = new CallSite(
                new ApplicationCode(),
                frame("io.github.poolsizing.checks.CheckedPool", "caught"),
                frame("org.springframework.jdbc.datasource.DataSourceUtils", "getConnection"),
                library,
                frame("java.lang.Thread", "run"));

        assertThat(site.holder()).isEqualTo(library);
    }

    private static StackTraceElement frame(String type, String method) {
        return new StackTraceElement(type, method, "File.java", 7);
    }
}
