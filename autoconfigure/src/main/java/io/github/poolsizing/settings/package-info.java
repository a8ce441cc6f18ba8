/** Reads and checks the properties under {@code poolsizing}, and remembers where each value came from. */
@NullMarked
package io.github.poolsizing.settings;

import org.jspecify.annotations.NullMarked;
