/** The endpoint with its page, the health details and the meters. */
@NullMarked
package io.github.poolsizing.actuate;

import org.jspecify.annotations.NullMarked;
