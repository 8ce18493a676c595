import type { CloudContext } from '../context';
import type { Call } from '../event-log';
import { CALL_SECONDS } from '../gateway/gateway';
import type { InstanceLocation } from '../instance-location';
import { StackFailure } from '../template';
import { createConnectionResetError, type HttpRequest, type HttpResponse } from '../wire/http';

const MAX_MESSAGE_BYTES = 4096;
/** Any other error has status 403. */
const STATUS_BY_ERROR: Record<string, number> = { ExpiredToken: 400, InternalError: 500 };

interface UrlReceiver {
  readonly operation: 'Respond' | 'Signal';
  readonly location: InstanceLocation;
  readonly lifetimeSeconds: number;
  /** The lifetime of the temporary credentials that sign the URL. The URL does not show it. */
  readonly credentialSeconds?: number;
  receive(body: Buffer): void;
}

/** The presigned S3 URLs at which CloudFormation receives custom resource responses and wait condition signals. */
export class PresignedUrls {
  private readonly receiversByUrl = new Map<string, UrlReceiver & { createdAt: number }>();

  constructor(private readonly context: CloudContext) {}

  public createUrl(receiver: UrlReceiver): string {
    const { clock, random } = this.context;
    const signedAt = clock.date.toISOString().replace(/[-:]|\.\d+/g, '');
    const path = `/presigned/${random.nextUuid()}`;
    const url = `https://127.0.0.1${path}?X-Amz-Date=${signedAt}&X-Amz-Expires=${receiver.lifetimeSeconds}&X-Amz-Signature=${random.nextSuffix()}`;
    this.receiversByUrl.set(url, { ...receiver, createdAt: clock.now });
    return url;
  }

  public has(url: URL): boolean {
    return this.receiversByUrl.has(url.href);
  }

  public async put(request: HttpRequest): Promise<HttpResponse> {
    const { clock, faults, eventLog } = this.context;
    const { operation, location, createdAt, lifetimeSeconds, credentialSeconds = Infinity, receive } = this.receiversByUrl.get(request.url.href)!;
    const { account, region } = location;
    const call: Call = { service: 'presigned', operation, input: request.body.toString(), time: clock.now, source: 'provider', account, region };
    eventLog.calls.push(call);
    // The URL is signed for a PUT with no Content-Type.
    if (request.method !== 'PUT' || request.headers['content-type']) call.error = 'SignatureDoesNotMatch';
    else if (clock.now > createdAt + credentialSeconds) call.error = 'ExpiredToken';
    else if (clock.now > createdAt + lifetimeSeconds) call.error = 'AccessDenied';
    else if (faults.shouldInject('failedResponses')) call.error = 'InternalError';
    else call.error = faults.settings.refuseCall?.(call);

    if (!call.error) receive(request.body);
    await clock.sleep(CALL_SECONDS);
    if (faults.shouldInject('lostReplies')) throw createConnectionResetError();
    return { status: call.error ? STATUS_BY_ERROR[call.error] ?? 403 : 200, body: call.error };
  }
}

/** Parses a response or signal. S3 accepts any `body`, so an invalid one fails the resource and not the PUT request. */
export function parseMessage(body: Buffer): any {
  if (body.length > MAX_MESSAGE_BYTES) throw new StackFailure('Response object is too long.');
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new StackFailure('Response is not valid JSON');
  }
}
