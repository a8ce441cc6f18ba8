package io.github.poolsizing.web;

import io.github.poolsizing.overload.RequestThreads;
import io.github.poolsizing.overload.RequestThreads.Use;
import java.util.function.Supplier;
import org.apache.catalina.connector.Connector;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Finds the threads of an embedded Tomcat or Jetty. Boot's classes for these servers are in other packages in Boot 4, so
 * they are passed by the names of their properties. Virtual threads have no bound, and form no backlog.
 */
public final class WebServerThreads implements ApplicationListener<ContextRefreshedEvent> {

    private static final String TOMCAT = "webServer.tomcat.service";
    private static final String JETTY = "webServer.server.threadPool";

    private final ApplicationContext context;
    private final RequestThreads threads;

    public WebServerThreads(ApplicationContext context, RequestThreads threads) {
        this.context = context;
        this.threads = threads;
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        BeanWrapper properties = new BeanWrapperImpl(context);
        if (properties.isReadableProperty(TOMCAT)) {
            threads.readFrom(Tomcat.threads(properties.getPropertyValue(TOMCAT)));
        } else if (properties.isReadableProperty(JETTY)) {
            threads.readFrom(Jetty.threads(properties.getPropertyValue(JETTY)));
        }
    }

    /** Each server has a class of its own, which is loaded only where that server runs. */
    private static final class Tomcat {

        /** The connector with the most to do. Its executor is a new one after each restart. */
        static Supplier<Use> threads(@Nullable Object service) {
            return () -> {
                Use busiest = Use.UNKNOWN;
                if (service instanceof org.apache.catalina.Service tomcat) {
                    for (Connector connector : tomcat.findConnectors()) {
                        if (connector.getProtocolHandler().getExecutor() instanceof ThreadPoolExecutor executor
                                && executor.getSubmittedCount() >= busiest.tasks()) {
                            busiest = new Use(executor.getMaximumPoolSize(), executor.getSubmittedCount());
                        }
                    }
                }
                return busiest;
            };
        }
    }

    private static final class Jetty {

        static Supplier<Use> threads(@Nullable Object pool) {
            return () -> pool instanceof QueuedThreadPool queued && queued.getVirtualThreadsExecutor() == null
                    ? new Use(queued.getMaxAvailableThreads(), queued.getUtilizedThreads() + queued.getQueueSize())
                    : Use.UNKNOWN;
        }
    }
}
