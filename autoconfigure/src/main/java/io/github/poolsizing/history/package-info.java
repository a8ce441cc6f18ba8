/** What a pool has been through: its incidents, and the lines in the log that outlive the instance. */
@NullMarked
package io.github.poolsizing.history;

import org.jspecify.annotations.NullMarked;
