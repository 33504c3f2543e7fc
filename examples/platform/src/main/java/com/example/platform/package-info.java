/** A billing service that embeds gpuaas. */
@NullMarked
package com.example.platform;

import org.jspecify.annotations.NullMarked;
