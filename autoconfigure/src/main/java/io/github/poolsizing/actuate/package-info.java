/** The endpoint and the meters. */
@NullMarked
package io.github.poolsizing.actuate;

import org.jspecify.annotations.NullMarked;
