package io.github.poolsizing.settings;

import java.util.Set;

/**
 * The settings of one pool's checks.
 *
 * @param allowed entries as {@link Check#entry} writes them
 */
public record CheckSettings(CheckMode mode, Set<String> allowed) {}
