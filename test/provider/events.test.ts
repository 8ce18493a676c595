import { createEventEmitter, type JobEvent, type ProviderEvent } from '../../lambda/model/events';
import { createLogSink, createMetricSink } from '../../lambda/reporting/event-sinks';

const JOB_FAILED = { job: 'job', type: 'job-failed', category: 'deploy', seconds: 1, failure: 'Denied' } as const;

/** Emits `event` to the log sink and the metric sink, and returns the JSON lines that they write. */
function captureLines(event: ProviderEvent): Record<string, any>[] {
  const log = jest.spyOn(console, 'log').mockImplementation(() => {});
  try {
    createEventEmitter([createLogSink(), createMetricSink('Baseline')])(event);
    return log.mock.calls.map(([line]) => JSON.parse(line));
  } finally {
    log.mockRestore();
  }
}

test.each<[string, boolean, ProviderEvent]>([
  ['a later replay', true, { ...JOB_FAILED, seconds: 99 }],
  ['the same fields in another order', true, { failure: 'Denied', seconds: 1, category: 'deploy', type: 'job-failed', job: 'job' }],
  ['an additional undefined field', true, { ...JOB_FAILED, resource: undefined }],
  ['another job', false, { ...JOB_FAILED, job: 'other' }],
  ['another type', false, { ...JOB_FAILED, type: 'job-finished' }],
  ['another field value', false, { ...JOB_FAILED, failure: 'Throttled' }],
])('an event and %s have the same idempotency key: %s', (_title, expected, event) => {
  const [first, second] = [JOB_FAILED, event].map((emitted) => captureLines(emitted)[0].idempotencyKey);
  expect(first === second).toBe(expected);
});

test('a failed job writes a log line, and a metric in the embedded metric format', () => {
  const CloudWatchMetrics = [{ Namespace: 'OrderedStackSets', Dimensions: [['StackName']], Metrics: [{ Name: 'FailedWaves', Unit: 'Count' }] }];
  expect(captureLines(JOB_FAILED)).toEqual([
    { event: 'job-failed', job: 'job', category: 'deploy', seconds: 1, failure: 'Denied', idempotencyKey: expect.any(String) },
    { event: 'metric', _aws: { Timestamp: expect.any(Number), CloudWatchMetrics }, StackName: 'Baseline', FailedWaves: 1 },
  ]);
});

test.each<[JobEvent, [string, number][]]>([
  [{ ...JOB_FAILED, cancellationReason: 'timeout' }, [['FailedWaves', 1]]],
  [{ ...JOB_FAILED, category: 'rollback' }, [['FailedRemovals', 1]]],
  [{ ...JOB_FAILED, category: 'destroy' }, [['FailedRemovals', 1]]],
  [{ ...JOB_FAILED, category: 'prune' }, [['FailedRemovals', 1]]],
  [{ ...JOB_FAILED, category: 'reconcile' }, [['FailedReconciliations', 1]]],
  [{ ...JOB_FAILED, cancellationReason: 'superseded' }, []],
  [{ ...JOB_FAILED, category: undefined }, []],
  [{ type: 'job-finished', category: 'deploy', seconds: 1 }, []],
  [{ type: 'check-failed', reason: 'Denied' }, [['FailedReconciliations', 1]]],
  [{ type: 'instances-failed', stackSets: ['a'], count: 3 }, [['FailedInstances', 3]]],
  [{ type: 'wave-passed', plan: 'Plan', runOrder: 1, heldBack: ['1', '2'], skipped: ['3'] }, [['HeldBackAccounts', 2]]],
  [{ type: 'wave-passed', plan: 'Plan', runOrder: 1, heldBack: [], skipped: [] }, [['HeldBackAccounts', 0]]],
])('the event %j publishes the metrics %j', (event, expected) => {
  const lines = captureLines({ job: 'job', ...event }).filter((line) => line.event === 'metric');
  expect(lines.flatMap((line) => line._aws.CloudWatchMetrics[0].Metrics.map(({ Name }: { Name: string }) => [Name, line[Name]]))).toEqual(expected);
});
