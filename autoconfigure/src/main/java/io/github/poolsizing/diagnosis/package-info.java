/** Says why a pool is full, which code holds it, and what to do. */
@NullMarked
package io.github.poolsizing.diagnosis;

import org.jspecify.annotations.NullMarked;
