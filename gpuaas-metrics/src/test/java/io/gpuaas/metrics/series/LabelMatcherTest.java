package io.gpuaas.metrics.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelMatcherTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cluster=prod            | cluster="prod"
            {cluster = "prod"}      | cluster="prod"
            cluster!='a b'          | cluster!="a b"
            cluster=~eu-.*          | cluster=~"eu-.*"
            team=a"} or up{x="      | team="a\\"} or up{x=\\""
            team=back\\slash        | team="back\\\\slash"
            """)
    void aValueStaysTextInPromQl(String typed, String promQl) {
        assertThat(LabelMatcher.parse(typed)).hasToString(promQl);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prod", "a.b=c", "a=\"x\",b=\"y\"", "a=~(", "a=\"open"})
    void refusesWhatIsNotOneMatcher(String typed) {
        assertThatThrownBy(() -> LabelMatcher.parse(typed)).isInstanceOf(BadInputException.class);
    }

    @Test
    void listedValuesAreLiteral() {
        LabelMatcher matcher = LabelMatcher.anyOf("pod", List.of("a.b", "c|d"));

        assertThat(Stream.of("a.b", "c|d", "axb", "c", "").filter(pod -> matcher.accepts(Labels.of("pod", pod))))
                .containsExactly("a.b", "c|d");
    }
}
