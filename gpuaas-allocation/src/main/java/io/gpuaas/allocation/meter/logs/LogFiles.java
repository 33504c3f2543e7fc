package io.gpuaas.allocation.meter.logs;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The access logs to read.
 *
 * @param fieldNames the keys that the caller has set, by the name of their {@code UsageFormat.Field}
 */
public record LogFiles(List<Path> files, Map<String, String> fieldNames) {}
