/** What an HTML page is made of: tags, tables, bars and figures. It is not exported. */
@NullMarked
package io.gpuaas.cost.page;

import org.jspecify.annotations.NullMarked;
