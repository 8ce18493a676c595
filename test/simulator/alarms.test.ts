import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { AlarmType, CloudWatch } from '@aws-sdk/client-cloudwatch';
import { Clock } from '../../simulator/clock';
import { RateLimits } from '../../simulator/gateway/rate-limits';
import { createSessionConfig, EPOCH_MS, formatAlarmArn, useEndpoint } from './support/endpoint';
import { createAssembly, MANAGEMENT, MEMBERS } from './support/probe';

const fixture = useEndpoint();
const AlarmTypes = Object.values(AlarmType);
const Outputs = { Name: { Value: { Ref: 'Metric' } }, Arn: { Value: { 'Fn::GetAtt': ['Composite', 'Arn'] } } };
const createAlarmResources = (Threshold: number) => ({
  Metric: { Type: 'AWS::CloudWatch::Alarm', Properties: { Threshold } },
  Composite: { Type: 'AWS::CloudWatch::CompositeAlarm', Properties: { AlarmName: 'service:health' } },
});

async function listStates(config = fixture.config) {
  const { MetricAlarms, CompositeAlarms } = await new CloudWatch(config).describeAlarms({ AlarmTypes });
  return Object.fromEntries([...MetricAlarms!, ...CompositeAlarms!].map(({ AlarmName, StateValue }) => [AlarmName, StateValue]));
}

test('an alarm exists only in its account and region, and an unknown name is absent', async () => {
  const { org, config } = fixture;
  org.setAlarmState('errors', 'ALARM');
  org.setAlarmState('regional', 'OK', { region: 'eu-west-1' });
  org.setAlarmState(formatAlarmArn('member:errors', MEMBERS[0]), 'OK');
  expect((await new CloudWatch(config).describeAlarms({ AlarmNames: ['errors', 'regional', 'unknown'] })).MetricAlarms)
    .toMatchObject([{ AlarmArn: formatAlarmArn('errors'), StateValue: 'ALARM' }]);
  expect(await listStates({ ...config, region: 'eu-west-1' })).toEqual({ regional: 'OK' });
  expect(await listStates(await createSessionConfig(config, '*', '*', MEMBERS[0]))).toEqual({ 'member:errors': 'OK' });
});

test('only a change of state moves the timestamp and enters the history, which outlasts the alarm', async () => {
  const { org, config } = fixture;
  const client = new CloudWatch(config);
  org.setAlarmState('errors', 'OK');
  org.at(10, () => org.setAlarmState('errors', 'ALARM'));
  org.at(20, () => org.setAlarmState('errors', 'ALARM'));
  await org.advance(30);
  const firedAt = new Date(EPOCH_MS + 10_000);
  expect((await client.describeAlarms({})).MetricAlarms).toMatchObject([{ StateTransitionedTimestamp: firedAt }]);
  org.deleteAlarm('errors');
  expect(await listStates()).toEqual({});
  expect((await client.describeAlarmHistory({ AlarmName: 'errors' })).AlarmHistoryItems!.map(({ HistorySummary }) => HistorySummary))
    .toEqual(['Alarm updated from OK to ALARM', 'Alarm updated from INSUFFICIENT_DATA to OK']);
  expect((await client.describeAlarmHistory({ StartDate: firedAt })).AlarmHistoryItems).toMatchObject([{ Timestamp: firedAt }]);
});

test('DescribeAlarms returns pages, and accepts at most 100 names', async () => {
  const client = new CloudWatch(fixture.config);
  const AlarmNames = Array.from({ length: 101 }, (_, index) => `alarm-${index}`);
  AlarmNames.slice(0, 60).forEach((name) => fixture.org.setAlarmState(name, 'OK'));
  const firstPage = await client.describeAlarms({});
  const secondPage = await client.describeAlarms({ NextToken: firstPage.NextToken });
  expect([firstPage.MetricAlarms!.length, secondPage.MetricAlarms!.length, secondPage.NextToken]).toEqual([50, 10, undefined]);
  await expect(client.describeAlarms({ AlarmNames })).rejects.toThrow('The number of AlarmNames must be at most 100, not 101');
});

test('the alarms of a parent stack keep their state in an update, and are deleted with the stack', async () => {
  const { org } = fixture;
  const { outputs } = await org.deploy(createAssembly(createAlarmResources(1), { Outputs }));
  expect(outputs.Arn).toBe(formatAlarmArn('service:health'));
  org.setAlarmState(outputs.Name, 'ALARM');
  await org.deploy(createAssembly(createAlarmResources(2), { Outputs }));
  expect(await listStates()).toEqual({ [outputs.Name]: 'ALARM', 'service:health': 'INSUFFICIENT_DATA' });
  await org.destroy('Test');
  expect(await listStates()).toEqual({});
});

test('the alarms of an instance keep their state in an update, and are deleted with its stack', async () => {
  const { org, config } = fixture;
  const client = new CloudFormation(config);
  const memberConfig = await createSessionConfig(config, '*', '*', MEMBERS[0]);
  const createDefinition = (threshold: number) =>
    ({ StackSetName: 'alarms', TemplateBody: JSON.stringify({ Resources: createAlarmResources(threshold), Outputs }) });
  await client.createStackSet(createDefinition(1));
  await client.createStackInstances({ StackSetName: 'alarms', Accounts: [MEMBERS[0]], Regions: ['us-east-1'] });
  await org.advance(600);
  const [name, arn] = org.stacks()[0].outputs.map(({ OutputValue }) => OutputValue);
  expect(arn).toBe(formatAlarmArn('service:health', MEMBERS[0]));
  org.setAlarmState(arn, 'ALARM');
  await client.updateStackSet(createDefinition(2));
  expect((await org.advance(600)).attempts).toMatchObject([{ action: 'UPDATE', status: 'SUCCEEDED' }]);
  expect(await listStates(memberConfig)).toEqual({ [name]: 'INSUFFICIENT_DATA', 'service:health': 'ALARM' });
  org.deleteStackSet('alarms');
  expect(await listStates(memberConfig)).toEqual({});
});

test('a composite alarm requires AlarmTypes, and the permission on *', async () => {
  const { org, config } = fixture;
  await org.deploy(createAssembly(createAlarmResources(1)));
  org.setAlarmState('service:health', 'ALARM');
  const client = new CloudWatch(await createSessionConfig(config, 'cloudwatch:Describe*', formatAlarmArn('service:health')));
  expect((await client.describeAlarms({ AlarmNames: ['service:health'] })).CompositeAlarms).toEqual([]);
  expect((await client.describeAlarmHistory({ AlarmName: 'service:health' })).AlarmHistoryItems).toEqual([]);
  await expect(client.describeAlarms({ AlarmNames: ['other'] })).rejects.toMatchObject({ name: 'AccessDenied' });
  await expect(client.describeAlarms({ AlarmNames: ['service:health'], AlarmTypes })).rejects.toThrow('cloudwatch:DescribeAlarms on resource: *');
  await expect(client.describeAlarmHistory({ AlarmName: 'service:health', AlarmTypes })).rejects.toThrow('DescribeAlarmHistory on resource: *');
});

test.each([['DescribeAlarms', 9], ['DescribeAlarmHistory', 20]])('%s allows %i calls a second in each account and region', (operation, limit) => {
  const limits = new RateLimits(new Clock(), () => false, false);
  const isAllowed = (account: string, region: string) => limits.acquireToken('monitoring', operation, { account, region }) === 0;
  expect(Array.from({ length: 30 }, () => isAllowed(MANAGEMENT, 'us-east-1')).filter(Boolean)).toHaveLength(limit);
  expect([isAllowed(MANAGEMENT, 'eu-west-1'), isAllowed(MEMBERS[0], 'us-east-1')]).toEqual([true, true]);
});

test('an invalid state and the deletion of a missing alarm are usage errors', () => {
  expect(() => fixture.org.setAlarmState('errors', 'alarm' as any)).toThrow("[InvalidState] The state 'alarm' is not valid. Use one of: OK, ALARM");
  expect(() => fixture.org.deleteAlarm('errors')).toThrow('[AlarmNotFound]');
});
