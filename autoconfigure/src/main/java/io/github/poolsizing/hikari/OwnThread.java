package io.github.poolsizing.hikari;

/** A thread of the starter's. What it borrows stays out of the pool's meters, which describe the application. */
public final class OwnThread extends Thread {

    public OwnThread(Runnable task, String name) {
        super(task, name);
        setDaemon(true);
    }
}
