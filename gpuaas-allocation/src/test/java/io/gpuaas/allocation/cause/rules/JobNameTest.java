package io.gpuaas.allocation.cause.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class JobNameTest {
    private static final Pattern OF_A_JOB = Pattern.compile(
            ".*(-(master|worker|launcher)-\\d{1,6}(-[a-z0-9]{5})?|-(\\d{1,6}|head|worker)-[a-z0-9]{5})");
    private static final Pattern REPLICA = Pattern.compile(
            "(?:-(?:master|worker|launcher))?-\\d{1,6}(?:-[a-z0-9]{5})?$|-(?:head|worker)-[a-z0-9]{5}$");

    @Test
    void suffixesAreThoseOfTheOperatorsPatterns() {
        String[] words =
                "master worker launcher head 0 12345 123456 1234567 x7k2p X7K2P x7k2 x:k2p llm ".split(" ", -1);
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String pod = random.ints(1 + random.nextInt(5), 0, words.length)
                    .mapToObj(word -> words[word])
                    .collect(Collectors.joining("-"));
            assertThat(JobName.stemOf(pod))
                    .as(pod)
                    .isEqualTo(REPLICA.matcher(pod).replaceFirst(""));
            assertThat(JobName.isOfAJob(pod))
                    .as(pod)
                    .isEqualTo(OF_A_JOB.matcher(pod).matches());
        }
    }
}
