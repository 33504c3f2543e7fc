package io.gpuaas.testbed.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Checks a signature as Amazon documents it, with none of the SDK. */
final class SigV4Check {
    private SigV4Check() {}

    static boolean isValid(ManagedStore.Request request, String key, String region) {
        HttpExchange exchange = request.exchange();
        Matcher header = Pattern.compile("AWS4-HMAC-SHA256 Credential=\\w+/(\\d{8}/" + region
                        + "/aps/aws4_request), SignedHeaders=(\\S+), Signature=(\\w+)")
                .matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
        if (!header.matches()) {
            return false;
        }
        String query = Stream.of(Objects.toString(exchange.getRequestURI().getRawQuery(), "")
                        .split("&", -1))
                .map(it -> it.replace("*", "%2A").replace("%7E", "~"))
                .sorted()
                .collect(Collectors.joining("&"));
        String headers = Stream.of(header.group(2).split(";", -1))
                .map(name -> name + ":" + exchange.getRequestHeaders().getFirst(name) + "\n")
                .collect(Collectors.joining());
        try {
            String canonical = String.join(
                    "\n",
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().getRawPath(),
                    query,
                    headers,
                    header.group(2),
                    sha256(request.body()));
            byte[] secret = ("AWS4" + key).getBytes(UTF_8);
            for (String part : header.group(1).split("/", -1)) {
                secret = hmac(secret, part);
            }
            return HexFormat.of()
                    .formatHex(hmac(
                            secret,
                            String.join(
                                    "\n",
                                    "AWS4-HMAC-SHA256",
                                    exchange.getRequestHeaders().getFirst("X-Amz-Date"),
                                    header.group(1),
                                    sha256(canonical))))
                    .equals(header.group(3));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String sha256(String text) throws GeneralSecurityException {
        return HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }
}
