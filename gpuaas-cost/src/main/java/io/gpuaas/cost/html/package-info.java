/** Writes self-contained HTML pages in which no text can become markup. */
@NullMarked
package io.gpuaas.cost.html;

import org.jspecify.annotations.NullMarked;
