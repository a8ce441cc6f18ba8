/** Turns inputs with their sources into a formula size, a floor, a ceiling and their explanation. */
@NullMarked
package io.github.poolsizing.sizing;

import org.jspecify.annotations.NullMarked;
