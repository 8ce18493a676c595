import * as cloudFormation from '@aws-sdk/client-cloudformation';
import type { HttpRequest, HttpResponse } from '../../simulator/wire/http';
import { createQueryProtocol } from '../../simulator/wire/query';

export const RESPONSE_PATH = '/responses/';

const query = createQueryProtocol(cloudFormation);

/** The handler's AWS endpoint. It handles the requests about the parent stack and the state machine, and forwards all others to moto. */
export class MotoProxy {
  public stackStatus = 'CREATE_IN_PROGRESS';
  /** The inputs of the state machine executions that were started and have not run yet. */
  public readonly pendingExecutionInputs: object[] = [];
  /** Custom resource responses and wait condition signals, by logical id. */
  public readonly responses = new Map<string, any>();

  constructor(private readonly motoUrl: string, private readonly stackId: string) {}

  public async handleRequest(request: HttpRequest): Promise<HttpResponse> {
    const body = request.body.toString();
    if (request.url.pathname.startsWith(RESPONSE_PATH)) {
      this.responses.set(request.url.pathname.slice(RESPONSE_PATH.length), JSON.parse(body));
      return { status: 200 };
    }
    if (request.headers['x-amz-target'] === 'AWSStepFunctions.StartExecution') {
      // The executions of the notifier have no job id, and do not invoke the function.
      const input = JSON.parse(JSON.parse(body).input);
      if (input.jobId) this.pendingExecutionInputs.push(input);
      return { status: 200, body: '{}' };
    }
    const action = new URLSearchParams(body).get('Action');
    if (action === 'DescribeStackEvents') return query.encode(action, { StackEvents: [] });
    if (action === 'DescribeStacks') {
      return query.encode('DescribeStacks', { Stacks: [{ StackId: this.stackId, StackStatus: this.stackStatus, CreationTime: new Date(0) }] });
    }
    return this.forwardRequest(request);
  }

  private async forwardRequest({ method, url, headers, body }: HttpRequest): Promise<HttpResponse> {
    const response = await fetch(this.motoUrl + url.pathname + url.search, {
      method, headers: headers as Record<string, string>, body: body.length > 0 ? new Uint8Array(body) : undefined,
    });
    return { status: response.status, headers: Object.fromEntries(response.headers), body: Buffer.from(await response.arrayBuffer()) };
  }
}
