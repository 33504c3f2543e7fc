package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.Needs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the README's first command as a user does, through a real shell and the launcher. ManualIT has the rest. */
class ReadmeIT {
    @Test
    void theFirstCommandPrintsTheTableThatTheTutorialShows() throws Exception {
        List<ManualBlock> blocks = ManualBlock.of(Needs.root().resolve("README.md"));
        List<ManualBlock> tutorial = ManualBlock.of(Needs.root().resolve("docs/tutorial.md"));

        Run run =
                Run.ofProcess(Map.of(), "", "sh", "-c", blocks.get(0).commands().get(0));

        assertThat(run.out())
                .startsWith(tutorial.get(1).text())
                .contains("46,080.00", "115,200.00", "A 85.0%", "E 35.0%", "Draft invoice for dev");
        assertThat(run.exitCode()).isZero();
    }
}
