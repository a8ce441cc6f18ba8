/** Properties, discovery of pools, lifecycle and failure analysis. */
@NullMarked
package io.github.poolsizing.autoconfigure;

import org.jspecify.annotations.NullMarked;
