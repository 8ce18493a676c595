import { setTimeout as sleep } from 'node:timers/promises';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { computeHash } from '../../lib/contract/hash';
import { startJob } from '../controller/start-job';
import { ProviderErrorCode } from '../model/error-codes';
import { describeError, formatProviderError, isPropagationError, isTerminalError, PROPAGATION_MS } from '../model/errors';
import { JobEvent } from '../model/events';
import { buildStoredRequest } from './request-encryption';
import { submitResponse } from './responses';
import { RuntimeContext } from './runtime-context';

const MAX_START_ATTEMPTS = 3;
const PROPAGATION_RETRY_DELAY_MS = 5000;

/** Starts a job for the custom resource request `event`. The job sends the response; this function does only if it cannot start one. */
export async function handleResourceEvent(runtime: RuntimeContext, event: CloudFormationCustomResourceEvent): Promise<void> {
  // CloudFormation can reuse a RequestId, so the id also depends on the response URL.
  const jobId = `${event.RequestType}-${computeHash([event.RequestId, event.LogicalResourceId, event.ResponseURL])}`;
  const emit = (jobEvent: JobEvent): void => runtime.emit({ job: jobId, ...jobEvent });
  const submitFailure = (code: ProviderErrorCode, message: string): Promise<void> => (
    submitResponse(event, { failure: formatProviderError(code, message) }, emit)
  );

  // Without this check, any stack that may invoke the function could change this stack's stack sets.
  if (event.StackId !== runtime.stackId) {
    return submitFailure('ProviderStackMismatch', 'This provider serves only the stack that it is part of. Give this stack a construct of its own.');
  }
  emit({ type: 'request', requestType: event.RequestType, resource: event.LogicalResourceId });
  const startTime = Date.now();
  for (let failureCount = 0; ;) {
    try {
      // The job counts from `startTime`, because CloudFormation's timeout does.
      return await startJob(runtime, jobId, { kind: 'request', request: await buildStoredRequest(runtime.encryption, event) }, startTime);
    } catch (error) {
      if (isPropagationError(error) && Date.now() - startTime < PROPAGATION_MS) {
        await sleep(PROPAGATION_RETRY_DELAY_MS);
      } else if (++failureCount >= MAX_START_ATTEMPTS || isTerminalError(error)) {
        return submitFailure('ProviderStartFailed', `The provider could not start: ${describeError(error)}`);
      }
    }
  }
}
