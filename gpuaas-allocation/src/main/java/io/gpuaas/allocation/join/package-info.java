/**
 * Makes one set of books from lifecycles, which say who held how much and when, and from samples, which say on which
 * card and how hard it worked. Start at {@link Join}. Not API: it changes without notice.
 */
@NullMarked
package io.gpuaas.allocation.join;

import org.jspecify.annotations.NullMarked;
