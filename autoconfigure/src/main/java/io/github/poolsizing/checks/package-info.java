/** Catches faults in the use of connections from a single request, with no load and no sampling. */
@NullMarked
package io.github.poolsizing.checks;

import org.jspecify.annotations.NullMarked;
