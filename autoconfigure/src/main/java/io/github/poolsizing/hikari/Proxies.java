package io.github.poolsizing.hikari;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** JDK proxies for one JDBC interface. Keeping the constructor saves a class lookup on every borrow. */
final class Proxies<T> {

    private final Constructor<? extends T> constructor;

    Proxies(Class<T> type) {
        Object first = Proxy.newProxyInstance(
                Proxies.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> null);
        try {
            constructor = first.getClass().asSubclass(type).getConstructor(InvocationHandler.class);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
        constructor.trySetAccessible();
    }

    T create(InvocationHandler handler) {
        try {
            return constructor.newInstance(handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Passes a call on. A proxy equals itself and its target. */
    static @Nullable Object forward(Object proxy, Object target, Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class && method.getName().equals("equals")) {
            return proxy == arguments[0] || target == arguments[0];
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
