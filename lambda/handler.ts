import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { STATE_TABLE_VARIABLE } from '../lib/contract/resource-properties';
import { createClients } from './aws/clients';
import { Encryption } from './controller/encryption';
import { createEventEmitter } from './model/events';
import { getStackName } from './model/stack';
import { approveDeletions, DeletionApprovalResult } from './queries/approve-deletions';
import { approveStage, StageApprovalResult } from './queries/approve-stage';
import { createLogSink, createMetricSink } from './reporting/event-sinks';
import { checkAccounts } from './runtime/account-check';
import { startScheduledDriftCheck } from './runtime/drift-schedule';
import { JobInvocationEvent, JobInvocationResult, runJobInvocation } from './runtime/job-runner';
import { Notifier } from './runtime/notifier';
import { handleResourceEvent } from './runtime/resource-events';
import { RuntimeContext } from './runtime/runtime-context';
import { StateStore } from './store/state-store';

const clients = createClients();
const stackId = process.env.STACK_ID!;
const store = new StateStore(clients.dynamoDb, process.env[STATE_TABLE_VARIABLE]!);
// CloudFormation replaces the code and the variables of a function in separate calls, so a variable can be absent during an upgrade.
const keyArn = process.env.ENCRYPTION_KEY_ARN;
const sinks = [createLogSink(), createMetricSink(getStackName(stackId))];
const notifierArn = process.env.NOTIFIER_ARN;
const notifier = notifierArn ? new Notifier({ clients, store, stackId }, notifierArn, createEventEmitter(sinks)) : undefined;
const runtime: RuntimeContext = {
  clients,
  stackId,
  store,
  encryption: new Encryption(keyArn ? { keyArn, clients, store, stackId } : undefined),
  stateMachineArn: process.env.STATE_MACHINE_ARN!,
  logGroupName: process.env.AWS_LAMBDA_LOG_GROUP_NAME!,
  emit: createEventEmitter(notifier ? [...sinks, notifier.sink] : sinks),
  flushEvents: async () => notifier?.flush(),
};

type ApprovalEvent = { readonly approveDeletions: true } | { readonly approveStage: string; readonly approver?: string };

type HandlerEvent = CloudFormationCustomResourceEvent | JobInvocationEvent | { readonly checkAccounts: true } | ApprovalEvent
  | { readonly detectDrift: string };
type HandlerResult = JobInvocationResult | DeletionApprovalResult | StageApprovalResult[] | void;

/** The entry point for CloudFormation, the state machine, the EventBridge rules that follow account changes, and approvals by automation. */
export function handler(event: HandlerEvent): Promise<HandlerResult> {
  return dispatchEvent(event).finally(runtime.flushEvents);
}

async function dispatchEvent(event: HandlerEvent): Promise<HandlerResult> {
  if ('jobId' in event) return runJobInvocation(runtime, event);
  if ('detectDrift' in event) return startScheduledDriftCheck(runtime, event.detectDrift);
  if ('approveDeletions' in event) return event.approveDeletions === true ? approveDeletions(runtime) : undefined;
  if ('approveStage' in event) return approveStage(runtime, event.approveStage, `function invocation by ${event.approver ?? 'an unnamed caller'}`);
  return 'checkAccounts' in event ? checkAccounts(runtime) : handleResourceEvent(runtime, event);
}
