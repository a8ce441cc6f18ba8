/** When web requests are refused early, so that the service stays up. No clock, thread or I/O. */
@NullMarked
package io.github.poolsizing.overload;

import org.jspecify.annotations.NullMarked;
