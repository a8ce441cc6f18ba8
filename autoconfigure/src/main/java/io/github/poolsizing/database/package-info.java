/** Read-only probes, one small dialect per server. */
@NullMarked
package io.github.poolsizing.database;

import org.jspecify.annotations.NullMarked;
