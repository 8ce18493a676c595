import { METRIC_NAMESPACE, MetricName } from '../../lib/contract/resource-properties';
import { EventSink, ProviderEvent } from '../model/events';
import { JobCategory } from '../model/records/job';

const FAILURE_METRICS: Record<JobCategory, MetricName> = {
  deploy: 'FailedWaves',
  rollback: 'FailedRemovals',
  destroy: 'FailedRemovals',
  prune: 'FailedRemovals',
  reconcile: 'FailedReconciliations',
};

/** Writes each event as one JSON line, with its type in the field `event`. */
export function createLogSink(): EventSink {
  return ({ type, ...fields }, idempotencyKey) => console.log(JSON.stringify({ event: type, ...fields, idempotencyKey }));
}

/** Writes the metrics of the stack `stackName` as log lines in CloudWatch's embedded metric format. */
export function createMetricSink(stackName: string): EventSink {
  return (event) => {
    const [name, value] = getMetric(event) ?? [];
    if (!name) return;
    const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [['StackName']], Metrics: [{ Name: name, Unit: 'Count' }] }];
    console.log(JSON.stringify({ event: 'metric', _aws: { Timestamp: Date.now(), CloudWatchMetrics }, StackName: stackName, [name]: value }));
  };
}

function getMetric(event: ProviderEvent): [MetricName, number] | undefined {
  switch (event.type) {
    case 'wave-passed': return ['HeldBackAccounts', event.heldBack.length];
    case 'instances-failed': return ['FailedInstances', event.count];
    case 'drift-checked': return ['DriftedInstances', event.count];
    case 'check-failed': return ['FailedReconciliations', 1];
    case 'job-failed': return event.category && event.cancellationReason !== 'superseded' ? [FAILURE_METRICS[event.category], 1] : undefined;
    default: return undefined;
  }
}
