package io.github.poolsizing.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplicationCodeTest {

    private final ApplicationCode code = new ApplicationCode();

    @ParameterizedTest
    @CsvSource(textBlock = """
            org.springframework.samples.petclinic.owner.OwnerController, true
            org.springframework.samples.shared.Audit, true
            com.acme.billing.Invoices, true
            org.springframework.samples.petclinic.Vets$$SpringCGLIB$$0, false
            org.springframework.samples.petclinic.Owner$HibernateProxy$x1, false
            org.springframework.modulith.events.jpa.Repository, false
            org.springframework.web.servlet.DispatcherServlet, false
            org.thymeleaf.TemplateEngine, false
            jdk.proxy2.$Proxy141, false
            """)
    void bootsPackagesAndOtherModulesAreTheApplication(String type, boolean expected) {
        code.setPackages(List.of("org.springframework.samples.petclinic", "org.springframework.modulith.events.jpa"));

        assertThat(code.indexesIn(frame(type, "run"))).hasSize(expected ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            com.acme.Vets$$SpringCGLIB$$0, com.acme.Vets.findAll
            jdk.proxy2.$Proxy141, findAll
            """)
    void aCallOfAGeneratedClassIsNamedAsInTheSource(String type, String expected) {
        Stack stack = new Stack(code, frame(type, "findAll"), frame("com.acme.Pages", "lambda$list$0"));

        assertThat(stack.doing("com.acme.Pages.list")).isEqualTo(expected);
    }

    private static StackTraceElement frame(String type, String method) {
        return new StackTraceElement(type, method, null, 1);
    }
}
