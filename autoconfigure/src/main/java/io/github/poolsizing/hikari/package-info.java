/** Puts the gate before a HikariCP pool, applies a size and keeps the pool's meters true. */
@NullMarked
package io.github.poolsizing.hikari;

import org.jspecify.annotations.NullMarked;
