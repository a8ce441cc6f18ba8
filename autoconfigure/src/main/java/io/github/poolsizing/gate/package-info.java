/** Admits, queues, counts and times borrowers. */
@NullMarked
package io.github.poolsizing.gate;

import org.jspecify.annotations.NullMarked;
