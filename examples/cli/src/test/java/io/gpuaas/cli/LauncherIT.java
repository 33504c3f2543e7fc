package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.testbed.Needs;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LauncherIT {
    private static final String LAUNCHER =
            Needs.root().resolve("examples/gpuaas").toString();

    @Test
    void passesOnJavaOptsAndTheExitCode() throws Exception {
        Run run = Run.ofProcess(
                Map.of("JAVA_OPTS", "-Xmx96m -XX:+UseG1GC -Dgpuaas.terminal=true", "LC_ALL", "C"),
                "",
                LAUNCHER,
                "demo",
                "--where",
                "team=a *");

        run.assertFailed(2, "Metering [", "100%", "team=a *");
    }

    @Test
    void jshellRunsTheTourAndKeepsItsVariables() throws Exception {
        Run run = Run.ofProcess(
                Map.of(),
                "System.out.println(bill.assetCost())\n/exit\n",
                LAUNCHER,
                "jshell",
                "examples/jshell/tour.jsh");

        assertThat(run.out() + run.err())
                .contains(
                        "so USD 12000.00 of the cost was idle",
                        "team=dev: 2,500 GPU-hours, USD 6250.00",
                        "Optional[USD 115200.00]")
                .doesNotContain("Error", "Exception");
    }
}
