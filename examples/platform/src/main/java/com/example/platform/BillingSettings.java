package com.example.platform;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** {@code since} is the first month to bill. */
@ConfigurationProperties("billing")
record BillingSettings(
        String since,
        @Nullable String prometheus,
        @Nullable String prices,
        @Nullable String database) {}
