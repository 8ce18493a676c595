import { TerminalError } from './errors';

/** Without a wait handle, a wave must time out early enough to drain its operations and respond within the hour. */
export const TIMEOUT_WITHOUT_HANDLE_MS = 48 * 60_000;
/** With a wait handle, a wave times out this long before the handle expires, to drain for 45 minutes and then signal. */
const EXPIRY_MARGIN_MS = 50 * 60_000;

export function createExpiredHandleError(): TerminalError {
  return new TerminalError('WaitHandleExpired', 'The wave\'s wait handle has expired, or is about to. Change `revision` and deploy again.');
}

/**
 * Returns the timeout of a wave that starts at `now`: `requestedTimeoutMs`, or less if the result could not be delivered that late.
 * After a failure with rollback disabled, `waitHandle` can be days old.
 */
export function getWaveTimeoutMs(waitHandle: string | undefined, requestedTimeoutMs: number, now: number): number {
  const timeoutWithoutHandleMs = Math.min(requestedTimeoutMs, TIMEOUT_WITHOUT_HANDLE_MS);
  if (!waitHandle) return timeoutWithoutHandleMs;
  const maxTimeoutMs = getExpiryTime(waitHandle) - now - EXPIRY_MARGIN_MS;
  if (maxTimeoutMs < timeoutWithoutHandleMs) throw createExpiredHandleError();
  return Math.min(requestedTimeoutMs, maxTimeoutMs);
}

/** AWS documents neither the lifetime nor the format of a handle. Public logs show presigned S3 URLs that last 12 hours. */
function getExpiryTime(waitHandle: string): number {
  const query = new URL(waitHandle).searchParams;
  const signedAt = Date.parse(query.get('X-Amz-Date')?.replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:') ?? '');
  return signedAt + Number(query.get('X-Amz-Expires') ?? NaN) * 1000 || Infinity;
}
