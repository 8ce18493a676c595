import { setTimeout as sleep } from 'node:timers/promises';
import { RetryableError } from '../model/errors';
import { JobEvent } from '../model/events';
import { JobResult } from '../model/records/job';
import { getPhysicalId, ResourceRequest } from '../model/request';
import { truncateText } from '../reporting/text-limits';

const MAX_ATTEMPTS = 4;
const REQUEST_TIMEOUT_MS = 20_000;

type Emit = (event: JobEvent) => void;

/** Sends the custom resource response for `request`. */
export async function submitResponse(request: ResourceRequest, { failure, attributes }: JobResult, emit: Emit): Promise<void> {
  const { StackId, RequestId, LogicalResourceId } = request;
  await putToPresignedUrl(request.ResponseURL, emit, {
    Status: failure ? 'FAILED' : 'SUCCESS',
    Reason: failure && truncateText(failure),
    PhysicalResourceId: getPhysicalId(request, Boolean(failure)),
    StackId,
    RequestId,
    LogicalResourceId,
    Data: failure ? undefined : attributes,
  });
}

/** Signals the wait condition of a wave. Returns false if `waitHandle` has expired. */
export function signalWaitCondition(waitHandle: string, { failure }: JobResult, emit: Emit): Promise<boolean> {
  const body = { Status: failure ? 'FAILURE' : 'SUCCESS', Reason: truncateText(failure ?? 'Finished'), UniqueId: 'wave', Data: 'finished' };
  return putToPresignedUrl(waitHandle, emit, body);
}

/** Returns false if S3 rejects the signature or the credentials of `url`. */
async function putToPresignedUrl(url: string, emit: Emit, json: object): Promise<boolean> {
  // The URL is signed for an empty Content-Type. With a Buffer as the body, fetch sends none.
  const body = Buffer.from(JSON.stringify(json));
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    // The error is discarded, because it can contain the URL.
    const response = await fetch(url, { method: 'PUT', body, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }).catch(() => undefined);
    if (response?.ok) return true;
    emit({ type: 'response-failed', status: response?.status, attempt });
    // S3 returns 400 if the credentials that signed `url` have expired, but also for a request timeout, which a retry fixes.
    if (response?.status === 403 || (response?.status === 400 && attempt === MAX_ATTEMPTS)) return false;
    await sleep(500 * 2 ** attempt);
  }
  throw new RetryableError('ResponseNotDelivered', `The response could not be delivered to CloudFormation in ${MAX_ATTEMPTS} attempts.`);
}
