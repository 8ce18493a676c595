import { setTimeout as sleep } from 'node:timers/promises';
import { CloudFormation, paginateListStackInstances } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Organizations } from '@aws-sdk/client-organizations';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SFN } from '@aws-sdk/client-sfn';
import { SSM } from '@aws-sdk/client-ssm';
import { STS } from '@aws-sdk/client-sts';

const clients = { CloudFormation, DynamoDB, Organizations, S3, SecretsManager, SFN, SSM, STS };
const requestHandler = { connectionTimeout: 5000, socketTimeout: 30_000 };
let invocationCount = 0;

/** A custom resource provider that logs each event. The resource's properties control its calls, delay and response. */
export async function handler(event: any) {
  console.log(JSON.stringify({ event, invocation: ++invocationCount }));
  if (!event.RequestType) return decrementCounter(event);

  const { Calls = [], Sleep, FailOn = [], Silent, PhysicalId, Signal, Padding = 0, ContentType, Value } = event.ResourceProperties;
  if (event.RequestType !== 'Delete') {
    await makeCalls(Calls);
    if (Sleep) await sleep(Sleep * 1000);
    if (Signal) await sendResponse(Signal.Url, { Status: Signal.Status, UniqueId: 'probe', Reason: 'as told', Data: 'signalled' });
    if (Silent) return undefined;
  }
  await sendResponse(event.ResponseURL, {
    Status: FailOn.includes(event.RequestType) ? 'FAILED' : 'SUCCESS',
    Reason: `told to fail${' '.repeat(Padding)}`,
    PhysicalResourceId: PhysicalId ?? event.PhysicalResourceId ?? 'probe',
    StackId: event.StackId,
    RequestId: event.RequestId,
    LogicalResourceId: event.LogicalResourceId,
    Data: { Value, Time: new Date().toISOString() },
  }, ContentType);
  return undefined;
}

function decrementCounter({ left, crash }: any) {
  if (crash) throw new RangeError('told to crash');
  return { left: left - 1, more: left > 1, seconds: 10 };
}

async function sendResponse(url: string, message: object, contentType = '') {
  const response = await fetch(url, { method: 'PUT', headers: { 'content-type': contentType }, body: JSON.stringify(message) });
  if (!response.ok) console.log(JSON.stringify({ rejectedStatus: response.status }));
}

async function makeCalls(calls: string[][]) {
  let credentials;
  for (const [service, method, input] of calls) {
    const client: any = new clients[service as keyof typeof clients]({ credentials, maxAttempts: 10, requestHandler });
    try {
      const result = method === 'paginate' ? await listInstances(client, JSON.parse(input)) : await client[method](JSON.parse(input));
      const keys = result.Credentials;
      if (keys) credentials = { accessKeyId: keys.AccessKeyId, secretAccessKey: keys.SecretAccessKey, sessionToken: keys.SessionToken };
      console.log(JSON.stringify({ result }));
    } catch (error: any) {
      console.log(JSON.stringify({ result: { error: error.name, message: error.message } }));
    }
  }
}

async function listInstances(client: CloudFormation, input: any) {
  const accounts = [];
  for await (const page of paginateListStackInstances({ client, pageSize: 1 }, input)) {
    accounts.push(...page.Summaries!.map(({ Account }) => Account));
  }
  return { accounts };
}
