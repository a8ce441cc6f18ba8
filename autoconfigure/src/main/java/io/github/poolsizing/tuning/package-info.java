/** The loop per pool: read, decide, apply, record. */
@NullMarked
package io.github.poolsizing.tuning;

import org.jspecify.annotations.NullMarked;
