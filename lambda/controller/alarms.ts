import { AlarmReading } from '../aws/alarms';
import { describeError, isTerminalError, TerminalError } from '../model/errors';
import { parseArn } from '../model/stack';
import { StackContext } from './job-context';

export interface AlarmQuery {
  readonly alarmArns: string[];
  readonly roleName?: string;
  /** If given, an alarm that has fired since this time counts as firing even if it has recovered. */
  readonly firedSince?: number;
  /** Alarms that count as firing only if they fire again after `firedSince`. */
  readonly confirmedArns?: string[];
}

/** Returns the alarms of `query` that are firing. Throws a `TerminalError` if one does not exist or may not be read. */
export async function listFiringAlarms({ clients, stackId }: StackContext, query: AlarmQuery): Promise<AlarmReading[]> {
  const { alarmArns, roleName, firedSince, confirmedArns = [] } = query;
  if (alarmArns.length === 0) return [];
  const ownAccountId = parseArn(stackId).accountId;
  const foreignArn = alarmArns.find((arn) => parseArn(arn).accountId !== ownAccountId);
  if (foreignArn && !roleName) throw new TerminalError('AlarmUnreadable', `The alarm ${foreignArn} is in another account. Specify alarmRoleName.`);
  // The CloudWatch client is loaded only by constructs that have alarms.
  const { readAlarms } = await import('../aws/alarms.js');
  const readings = await readAlarms(clients.options, { alarmArns, roleName, firedSince, ownAccountId }).catch((error) => {
    if (!isTerminalError(error)) throw error;
    throw new TerminalError('AlarmUnreadable', `The alarms ${alarmArns.join(', ')} cannot be read (${describeError(error)}). `
      + 'An alarm in another account needs the role alarmRoleName there, which must trust the provider\'s role.', { cause: error });
  });
  const missing = readings.find(({ state }) => state === 'MISSING');
  if (missing) throw new TerminalError('AlarmUnreadable', `The alarm ${missing.arn} does not exist. Create it, or remove it from its stage.`);
  return readings.filter(({ arn, state, firedAt }) => firedAt !== undefined || (state === 'ALARM' && !confirmedArns.includes(arn)));
}
