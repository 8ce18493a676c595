import { formatSuggestion } from '../../lib/contract/suggestion';
import { StackSetReader } from '../aws/stack-set-reader';
import { JobContext, Workflow } from '../controller/job-context';
import { describeError, isAccessDeniedError, TerminalError } from '../model/errors';
import { createInstanceKey } from '../model/instance-key';
import { JobResult } from '../model/records/job';
import { getPropertiesHash, ResourceRequest } from '../model/request';
import { parseOutputProperties } from '../model/request-schema';
import { OutputSpec } from '../model/specs';

const MAX_HISTORY_LENGTH = 10;
const MAX_VALUE_BYTES = 3000;
const ROLE_RETRY_DELAY_MS = 5000;

/** Reads a stack output of one instance. A rollback returns the stored value, because that stack may not have been restored yet. */
export function readOutput(request: ResourceRequest, isRollback: boolean): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { LogicalResourceId: logicalId, ResourceProperties: properties } = request;
    const propertiesHash = getPropertiesHash(request);
    const history = new Map(await job.store.getRecord('outputHistory', logicalId));
    const value = (isRollback ? history.get(propertiesHash) : undefined) ?? await readOutputValue(job, parseOutputProperties(properties));
    history.delete(propertiesHash);
    await job.store.putRecord('outputHistory', logicalId, [[propertiesHash, value], ...history.entries().take(MAX_HISTORY_LENGTH - 1)]);
    return { attributes: { Value: value } };
  }
  return { run };
}

async function readOutputValue(job: JobContext, { stackSet, callAs, account, region, outputName, roleName }: OutputSpec): Promise<string> {
  const subject = `The output "${outputName}" of stack set ${stackSet} in ${account} ${region}`;
  const instance = await new StackSetReader(job.clients.cloudFormation, { name: stackSet, callAs })
    .describeInstance(createInstanceKey(account, region));
  if (!instance?.stackId) {
    throw new TerminalError('OutputNotFound', `${subject} cannot be read: the set has no stack there. Name an account and a region that it targets.`);
  }

  const { readStackOutputs } = await import('../aws/stack-outputs.js');
  let outputs: Record<string, string> | undefined;
  while (!outputs) {
    try {
      outputs = await readStackOutputs(job.clients.options, roleName, instance.stackId);
    } catch (error) {
      if (!isAccessDeniedError(error)) throw error;
      // The wave that has just ended may have created the role.
      if (job.isTerminalError(error)) {
        throw new TerminalError('OutputUnreadable', `${subject} cannot be read through the role ${roleName} (${describeError(error)}). `
          + 'That role must exist in the account, trust the provider\'s role and allow cloudformation:DescribeStacks.');
      }
      await job.sleepOrRequeue(ROLE_RETRY_DELAY_MS);
    }
  }
  if (!Object.hasOwn(outputs, outputName)) {
    throw new TerminalError('OutputNotFound', `${subject} does not exist.${formatSuggestion(outputName, Object.keys(outputs)) || ' Add it to the template.'}`);
  }
  if (Buffer.byteLength(JSON.stringify(outputs[outputName])) > MAX_VALUE_BYTES) {
    throw new TerminalError('OutputTooLarge', `${subject} is over ${MAX_VALUE_BYTES} bytes. Pass a shorter value.`);
  }
  return outputs[outputName];
}
