package io.gpuaas.allocation.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueUsageCheckTest {
    private static final String POD = """
            kube_pod_status_phase{namespace='ns',pod='a',phase='Running'} 1
            kube_pod_container_resource_requests{namespace='ns',pod='a',container='main',node='n',resource='nvidia_com_gpu'} 2
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            queue_name         | kueue_local_queue_resource_usage{namespace='ns',name='q',      | 2 |
            queue_name         | kueue_local_queue_resource_usage{namespace='ns',name='q',      | 8 | ns/q has 8 nvidia.com/gpu against 2
            queue_name         | kueue_local_queue_resource_usage{namespace='ns',name='q',      | 0 | ns/q has 0 nvidia.com/gpu against 2
            cluster_queue_name | kueue_cluster_queue_resource_usage{cluster_queue='q',          | 3 | q has 3 nvidia.com/gpu against 2
            other              | kueue_cluster_queue_resource_usage{cluster_queue='q',          | 1 |
            other              | kueue_cluster_queue_resource_usage{cluster_queue='q',          | 3 | all queues has 3 nvidia.com/gpu against 2
            """)
    void recordedUsageIsComparedWithRunningPods(String label, String series, int recorded, String expected) {
        String usage = series + "flavor='f',resource='nvidia.com/gpu',job='%s'} " + recorded;

        List<Finding> findings = Doctor.standard()
                .examine(List.of(Pages.of(
                        POD,
                        "kube_pod_labels{namespace='ns',pod='a',label_kueue_x_k8s_io_" + label + "='q'} 1",
                        usage.formatted("one"),
                        usage.formatted("copy"))))
                .findings();

        assertThat(findings)
                .filteredOn(it -> it.code() == Finding.Code.QUEUE_USAGE_DIFFERS)
                .hasSize(expected == null ? 0 : 1)
                .allSatisfy(it -> assertThat(it.message()).contains(expected));
    }

    @Test
    void aPodWhoseQueueIsNotExposedMayAccountForTheRest() {
        Scrape page = Pages.of(
                POD,
                POD.replace("pod='a'", "pod='b'"),
                "kube_pod_labels{namespace='ns',pod='a',label_kueue_x_k8s_io_queue_name='q'} 1",
                "kueue_local_queue_resource_usage{namespace='ns',name='q',flavor='f',resource='nvidia.com/gpu'} 4");

        assertThat(Doctor.standard().examine(List.of(page)).findings())
                .map(Finding::code)
                .doesNotContain(Finding.Code.QUEUE_USAGE_DIFFERS);
    }
}
