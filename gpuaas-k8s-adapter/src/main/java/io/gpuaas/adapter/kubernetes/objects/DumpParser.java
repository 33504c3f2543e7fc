package io.gpuaas.adapter.kubernetes.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.gpuaas.model.document.YamlCommas;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.LimitedInput;
import io.gpuaas.model.io.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;

/** Parses a JSON or YAML dump, with limits on size. They are generous, as an API server stores at most 1.5 MiB an object. */
final class DumpParser extends JsonParserDelegate {
    private static final Pattern JSON_START = Pattern.compile("[^\\p{Graph}]*\\{[^\\p{Graph}]*\"");
    private static final int HEAD_BYTES = 1024;

    /** SnakeYAML's parse time is quadratic in the length of a token. */
    private static final int MAX_YAML_LINE_MEBIBYTES = 1;

    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(100)
            .maxStringLength(4 << 20)
            .build();

    private final int maxTokens;
    private final YamlCommas commas = new YamlCommas();
    private int tokens;

    private DumpParser(JsonParser parser, int maxTokens) {
        super(parser);
        this.maxTokens = maxTokens;
    }

    /** Detects JSON. The YAML parser could read it too, but many times slower, and only one document of it. */
    static DumpParser open(InputStream file, int maxTokensPerObject) throws IOException {
        PushbackInputStream in = new PushbackInputStream(file, HEAD_BYTES);
        byte[] head = in.readNBytes(HEAD_BYTES);
        in.unread(head);
        if (JSON_START.matcher(new String(head, UTF_8)).lookingAt()) {
            JsonFactory json = new JsonFactory().setStreamReadConstraints(LIMITS);
            return new DumpParser(json.createParser(TextFiles.reader(in)), maxTokensPerObject);
        }
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        JsonFactory yaml = YAMLFactory.builder().loaderOptions(options).build().setStreamReadConstraints(LIMITS);
        Reader text = TextFiles.reader(LimitedInput.perLine(in, MAX_YAML_LINE_MEBIBYTES));
        return new DumpParser(yaml.createParser(text), maxTokensPerObject);
    }

    void beginObject() {
        tokens = 0;
    }

    @Override
    public @Nullable JsonToken nextToken() throws IOException {
        JsonToken token = delegate.nextToken();
        if (++tokens > maxTokens) {
            throw new JsonParseException(this, "an object is over the limit of " + maxTokens + " keys and values");
        }
        // Jackson would return the anchor's name in place of its value.
        if (delegate instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
            throw new JsonParseException(this, "a YAML alias is not read; write its value out");
        }
        if (delegate instanceof YAMLParser) {
            commas.faultAt(delegate).ifPresent(error -> {
                throw new BadInputException("line " + currentTokenLocation().getLineNr() + ": " + error);
            });
        }
        return token;
    }
}
