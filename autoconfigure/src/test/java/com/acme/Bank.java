package com.acme;

/** A slow neighbour of the shop. */
public final class Bank {

    private Bank() {}

    public static void charge(long millis) throws InterruptedException {
        Thread.sleep(millis);
    }
}
