package io.github.poolsizing.sizing;

/** Something that an operator should know about a pool, and what to do about it. */
public record Finding(String code, String message, String action) {}
