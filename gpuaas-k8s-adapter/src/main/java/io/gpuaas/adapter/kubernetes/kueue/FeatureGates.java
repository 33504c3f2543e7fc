package io.gpuaas.adapter.kubernetes.kueue;

import java.util.Set;

/** Kueue 0.19's feature gates, by what they mean for the model. */
final class FeatureGates {
    /** These bear on admission, and the model has them on, as Kueue does by default. */
    private static final Set<String> ON = names("""
            AdmissionGatedBy FairSharingPreemptWithinNominal FairSharingPrioritizeNonBorrowing FlavorFungibility
            FlavorFungibilityPreserveScanProgress HierarchicalCohorts LendingLimit PrioritySortingWithinCohort
            QuotaCheckStrategy ReclaimablePods SchedulingEquivalenceHashing TASHandleOverlappingFlavors
            TASProfileMixed TASRecomputeAssignmentWithinSchedulingCycle TopologyAwareScheduling
            """);

    /** These change no decision, or only those on objects that are refused anyway. So do the gates of MultiKueue and DRA. */
    private static final Set<String> EITHER = names("""
            AdmissionFairSharing AssignQueueLabelsForPods CleanupProvisioningRequestsOnEviction ConcurrentAdmission
            CustomMetricLabels DeferRayServiceFinalizationForRedisCleanup DisableWaitForPodsReady
            ElasticJobsViaWorkloadSlices ElasticJobsViaWorkloadSlicesWithTAS FailureRecoveryPolicy
            FastQuotaReleaseInPodIntegration FinishOrphanedWorkloads LWSImmutableGroupSize LocalQueueMetrics
            ManagedJobsNamespaceSelectorAlwaysRespected MetricForWorkloadCreationLatency MetricsForCohorts
            ObjectRetentionPolicies PartialAdmission PodIntegrationValidateGroupOwner
            PropagateBatchJobLabelsToWorkload RejectUpdatesToCQWithInvalidOnFlavors RemoveFinalizersWithStrictPatch
            ShortWorkloadNames SkipAncestorCheckForDeletedWorkloads SkipFinalizersForPodsSuspendedByParent
            SkipReassignmentForPodOwnedWorkloads SparkApplicationIntegration TASAssignmentsEncodingByHostnamePrefix
            TASCacheNodeMatchResults TASCacheTopologyTree TASCachingRemainingResources TASFailedNodeReplacement
            TASFailedNodeReplacementFailFast TASMultiLayerTopology TASReplaceNodeDueToNotReadyOverFixedTime
            TASReplaceNodeOnNodeTaints TASReplaceNodeOnPodTermination TASValidateWorkloadSliceSize TLSOptions
            UnadmittedWorkloadsExplicitStatus UnadmittedWorkloadsObservability ValidateRayAndSparkJobUpdates
            VectorizedResourceRequests VisibilityOnDemand WorkloadIdentifierAnnotations
            WorkloadPriorityClassDefaulting WorkloadRequestUseMergePatch WorkloadValidateResourcesAreNonNegative
            WorkloadValidationForPodSetMetadata
            """);

    private FeatureGates() {}

    private static Set<String> names(String text) {
        return Set.of(text.strip().split("\\s+"));
    }

    /** Any other gate, such as TASBalancedPlacement or one of a later release, must be off. */
    static boolean isModelled(String gate, boolean isOn) {
        return EITHER.contains(gate)
                || gate.startsWith("MultiKueue")
                || gate.startsWith("KueueDRA")
                || isOn == ON.contains(gate);
    }
}
