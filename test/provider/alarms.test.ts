import { AlarmRequest, readAlarms } from '../../lambda/aws/alarms';
import { Call } from '../../simulator';
import { EPOCH_MS, formatAlarmArn, useEndpoint } from '../simulator/support/endpoint';
import { createAssembly, MANAGEMENT, MEMBERS } from '../simulator/support/probe';

const fixture = useEndpoint();
const readArns = (alarmArns: string[], request: Partial<AlarmRequest> = {}) =>
  readAlarms(fixture.config, { alarmArns, ownAccountId: MANAGEMENT, ...request });

function recordCalls() {
  const calls: Call[] = [];
  fixture.org.faults = { refuseCall: (call) => { calls.push(call); return undefined; } };
  return (operation: string) => calls.filter((call) => call.operation === operation);
}

test('each ARN gets the reading from its own account and region, in the order of the request', async () => {
  const arns = [formatAlarmArn('a:b', MEMBERS[0]), formatAlarmArn('a:b'), formatAlarmArn('a:b', MEMBERS[0], 'eu-west-1'), formatAlarmArn('unknown')];
  (['ALARM', 'OK', 'INSUFFICIENT_DATA'] as const).forEach((state, index) => fixture.org.setAlarmState(arns[index], state));
  const listCalls = recordCalls();
  const readings = await readArns([...arns, arns[0]], { roleName: 'Reader' });
  expect(readings.map(({ arn }) => arn)).toEqual([...arns, arns[0]]);
  expect(readings.map(({ state }) => state)).toEqual(['ALARM', 'OK', 'INSUFFICIENT_DATA', 'MISSING', 'ALARM']);
  expect(readings[0]).toEqual({ arn: arns[0], state: 'ALARM', reason: 'The simulation set the state to ALARM' });
  expect(listCalls('AssumeRole').map(({ input }) => JSON.parse(input.Policy).Statement))
    .toEqual([[{ Effect: 'Allow', Action: ['cloudwatch:DescribeAlarms', 'cloudwatch:DescribeAlarmHistory'], Resource: '*' }]]);
});

test.each(['Alarm', 'CompositeAlarm', 'LogAlarm'])('an AWS::CloudWatch::%s that fired and recovered has firedAt', async (type) => {
  const { org } = fixture;
  await org.deploy(createAssembly({ Errors: { Type: `AWS::CloudWatch::${type}`, Properties: { AlarmName: 'errors' } } }));
  const firedAt = EPOCH_MS + Math.round(org.now * 1000);
  org.setAlarmState('errors', 'ALARM');
  // The transition into ALARM is on the second page of the history.
  for (let index = 1; index <= 61; index++) org.at(index, () => org.setAlarmState('errors', index % 2 ? 'OK' : 'INSUFFICIENT_DATA'));
  await org.advance(100);
  const arn = formatAlarmArn('errors');
  expect(await readArns([arn], { firedSince: firedAt })).toEqual([{ arn, state: 'OK', firedAt, reason: 'The simulation set the state to ALARM' }]);
  expect(await readArns([arn], { firedSince: firedAt + 1 })).toEqual([{ arn, state: 'OK', reason: 'The simulation set the state to OK' }]);
});

test('the history is not read for an alarm that is unchanged since firedSince, or is still in ALARM', async () => {
  const { org } = fixture;
  org.setAlarmState('healthy', 'OK');
  org.setAlarmState('fired-before', 'ALARM');
  org.at(20, () => org.setAlarmState('fired-after', 'ALARM'));
  await org.advance(30);
  const listCalls = recordCalls();
  const readings = await readArns(['healthy', 'fired-before', 'fired-after'].map((name) => formatAlarmArn(name)), { firedSince: EPOCH_MS + 10_000 });
  expect(readings.map(({ state, firedAt }) => [state, firedAt])).toEqual([['OK', undefined], ['ALARM', undefined], ['ALARM', EPOCH_MS + 20_000]]);
  expect(listCalls('DescribeAlarmHistory')).toEqual([]);
});

test('250 alarms take three calls, and no alarm takes none', async () => {
  const arns = Array.from({ length: 250 }, (_, index) => formatAlarmArn(`alarm-${index}`));
  arns.forEach((arn) => fixture.org.setAlarmState(arn, 'OK'));
  const listCalls = recordCalls();
  expect(await readArns([])).toEqual([]);
  expect((await readArns(arns)).map(({ state }) => state)).toEqual(arns.map(() => 'OK'));
  expect(listCalls('DescribeAlarms')).toHaveLength(3);
});

test('an alarm that cannot be read is an error, and not MISSING', async () => {
  const memberArns = [formatAlarmArn('errors', MEMBERS[0])];
  await expect(readArns(memberArns)).rejects.toThrow(`requires a role in account ${MEMBERS[0]}`);
  await expect(readArns(memberArns, { roleName: 'Unknown' })).rejects.toMatchObject({ name: 'AccessDenied' });
  fixture.org.faults = { refuseCall: () => 'AccessDenied' };
  await expect(readArns([formatAlarmArn('errors')])).rejects.toMatchObject({ name: 'AccessDenied' });
});
