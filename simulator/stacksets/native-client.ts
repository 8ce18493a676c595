import { Clock } from '../clock';
import { ServiceError } from '../service';
import { StackFailure } from '../template';

/** Makes a StackSets call, retries it when throttled, and rejects with a ServiceError. */
export type StackSetsCaller = (operation: string, input: Record<string, any>) => Promise<any>;

const OPERATION_TIMEOUT_SECONDS = 24 * 3600;
const MAX_REASON_LENGTH = 850;

/** The StackSets client of the `AWS::CloudFormation::StackSet` resource provider, with its retries and polling. */
export class NativeClient {
  /** `commonInput` is merged into the input of every call. */
  constructor(private readonly clock: Clock, private readonly call: StackSetsCaller, private readonly commonInput: object) {}

  /** Retries on OperationInProgressException, except for Create calls. */
  public async send(operation: string, input: object = {}): Promise<any> {
    const deadline = this.clock.now + OPERATION_TIMEOUT_SECONDS;
    for (let retryCount = 0; ; retryCount++) {
      try {
        return await this.call(operation, { ...this.commonInput, ...input });
      } catch (error) {
        const isOperationInProgress = error instanceof ServiceError && error.code === 'OperationInProgressException';
        if (!isOperationInProgress || operation.startsWith('Create') || this.clock.now > deadline) throw error;
        await this.clock.sleep(getBackoffSeconds(retryCount));
      }
    }
  }

  /** Starts an operation and polls until it ends. SUCCEEDED counts as success even if some instances failed. */
  public async runOperation(operation: string, input: object): Promise<void> {
    const { OperationId } = await this.send(operation, input);
    const deadline = this.clock.now + OPERATION_TIMEOUT_SECONDS;
    for (let pollCount = 0; this.clock.now < deadline; pollCount++) {
      const { Status } = (await this.send('DescribeStackSetOperation', { OperationId })).StackSetOperation;
      if (Status === 'SUCCEEDED') return;
      if (Status === 'FAILED' || Status === 'STOPPED') throw await this.createOperationFailure(OperationId);
      await this.clock.sleep(getBackoffSeconds(pollCount));
    }
    throw new StackFailure('Exceeded attempts to wait');
  }

  private async createOperationFailure(OperationId: string): Promise<StackFailure> {
    const { Summaries } = await this.send('ListStackSetOperationResults', {
      OperationId,
      Filters: [{ Name: 'OPERATION_RESULT_STATUS', Values: 'FAILED' }],
    });
    const reasons = Summaries.map((result: { StatusReason: string }) => result.StatusReason).join(', ').slice(0, MAX_REASON_LENGTH);
    return new StackFailure(`Stack set operation [${OperationId}] was unexpectedly stopped or failed. status reason(s): [${reasons}]`);
  }
}

/** 2, 4, 8, 12, 16 seconds and so on. */
function getBackoffSeconds(attempt: number): number {
  return Math.max(2, 4 * attempt);
}
