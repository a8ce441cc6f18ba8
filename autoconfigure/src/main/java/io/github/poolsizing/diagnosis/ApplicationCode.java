package io.github.poolsizing.diagnosis;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells the application's own frames from those of its libraries. For any thread. */
public final class ApplicationCode {

    /** What is not the application. Any other library is taken for part of it, which only blurs a name. */
    private static final Pattern LIBRARY =
            Pattern.compile("(javax?|jakarta|jdk|sun|com\\.sun|kotlinx?|scala|groovy|reactor"
                    + "|org\\.(springframework|hibernate|apache|eclipse|postgresql|mariadb|h2|jooq|jdbi|mybatis|quartz|flywaydb"
                    + "|aspectj|jboss|xnio|codehaus)|liquibase|oracle|feign|okhttp3|okio|retrofit2|ch\\.qos|net\\.ttddyy"
                    + "|com\\.(zaxxer|mysql|microsoft\\.sqlserver|p6spy|fasterxml|querydsl|google\\.common|amazonaws)"
                    + "|software\\.amazon|tools\\.jackson|io\\.(micrometer|netty|undertow|grpc|opentelemetry|github\\.resilience4j)"
                    + "|io\\.github\\.poolsizing\\.(gate|hikari))\\..*|.*(\\$\\$|\\$Proxy|\\$HibernateProxy).*");

    private volatile List<String> packages = List.of();

    /** Sets the packages that Boot takes for the application's. */
    public void setPackages(List<String> names) {
        packages = names.stream().map(name -> name + ".").toList();
    }

    /** The positions of the application's frames, innermost first. */
    public int[] indexesIn(StackTraceElement... frames) {
        return IntStream.range(0, frames.length)
                .filter(i -> packages.stream().anyMatch(frames[i].getClassName()::startsWith)
                        ? !frames[i].getClassName().contains("$$")
                        : !LIBRARY.matcher(frames[i].getClassName()).matches())
                .filter(i -> !frames[i].getMethodName().startsWith("doFilter"))
                .toArray();
    }
}
