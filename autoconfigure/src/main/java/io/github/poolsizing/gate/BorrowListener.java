package io.github.poolsizing.gate;

/** Hears of the borrows that are not ordinary, on the thread that borrows. Never of the starter's own. */
public interface BorrowListener {

    /** The thread holds a connection and asks for another. An exception refuses the borrow. */
    void aboutToNest();

    /** A lease was taken in a web request, or anywhere if the listener asked for every borrow. */
    void taken(Lease lease);
}
