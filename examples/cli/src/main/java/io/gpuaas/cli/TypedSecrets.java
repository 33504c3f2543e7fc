package io.gpuaas.cli;

import io.gpuaas.model.finding.SafeText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds credentials in the arguments by their shape, since any error may quote an argument that was misplaced. */
final class TypedSecrets {
    /** Each match includes the punctuation around the secret, so that a short secret does not hide ordinary words. */
    private static final List<Pattern> SHAPES = Stream.of(
                    "://[^:]*+(:.+@)", // a password
                    "^(?:--[\\w-]+=)?+(?!jdbc:\\w+://)[^:/=]*+(:(?!//).+@)", // one with no scheme before it
                    "://([^:]+:?@)", // a key in the user's place
                    "(\\?[\\w.-]+=.+)", // a query
                    "(?i)(?:password|pwd)(=.+)", // a password in a JDBC URL, however it is set off
                    "(?i)(?:(?:^|[:=]) *bearer|authorization: *basic)( .+)")
            .map(shape -> Pattern.compile(shape, Pattern.DOTALL))
            .toList();

    private TypedSecrets() {}

    static String hide(String[] args, String message) {
        return SafeText.hide(
                Stream.of(args)
                        // A database's user is no secret, and is often the name of this program.
                        .map(arg -> arg.contains("jdbc:") ? arg.replaceFirst("(?<=[?&])user=\\w+(&|$)", "") : arg)
                        .flatMap(arg -> SHAPES.stream().map(shape -> shape.matcher(arg)))
                        .filter(Matcher::find)
                        .map(found -> found.group(1))
                        .toList(),
                message);
    }
}
