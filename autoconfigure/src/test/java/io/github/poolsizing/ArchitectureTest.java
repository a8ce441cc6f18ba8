package io.github.poolsizing;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.github.poolsizing");

    @ParameterizedTest
    @CsvSource({
        "sizing,   sizing",
        "control,  sizing gate",
        "gate,     HdrHistogram",
        "database, sizing",
        "overload, gate",
        "statements, gate",
        "hikari,   gate database zaxxer springframework aopalliance logging",
        "web,      gate overload springframework servlet catalina coyote tomcat jetty",
        "fleet,    sizing gate database hikari zaxxer logging",
        "diagnosis, sizing control gate overload database hikari fleet zaxxer logging",
        "failover, sizing gate database hikari fleet zaxxer logging",
        "history,  statements failover diagnosis sizing control logging",
        "tuning,   statements failover history diagnosis sizing control gate overload hikari fleet zaxxer logging",
        "api,      gate",
        "events,   api failover tuning history diagnosis sizing gate hikari springframework logging",
        "settings, sizing zaxxer springframework logging",
        "checks,   statements diagnosis sizing gate hikari tuning settings springframework micrometer servlet logging",
        "actuate,  statements failover history diagnosis sizing control gate overload hikari fleet tuning settings springframework micrometer jackson servlet"
    })
    void aPackageImportsOnlyWhatLiesBelowIt(String name, String allowed) {
        String[] packages = Stream.concat(
                        Stream.of("java..", "javax..", "org.jspecify.."),
                        Stream.of((name + " " + allowed).split(" ")).map(each -> ".." + each + ".."))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("io.github.poolsizing." + name)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(MAIN);
    }

    @Test
    void theApiShowsOnlyItsOwnTypesAndTheJdks() {
        assertThat(MAIN.that(JavaClass.Predicates.resideInAPackage("io.github.poolsizing.api")).stream()
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getPackageName))
                .isNotEmpty()
                .allMatch(name -> name.startsWith("java.") || name.equals("io.github.poolsizing.api"));
    }
}
