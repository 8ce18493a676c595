import { SSM } from '@aws-sdk/client-ssm';
import { createSessionConfig, EPOCH_MS, useEndpoint } from './support/endpoint';
import { MANAGEMENT } from './support/probe';

const fixture = useEndpoint();
const FREEZE_ARN = `arn:aws:ssm:us-east-1:${MANAGEMENT}:document/freeze`;

async function getState(CalendarNames: string[], config = fixture.config) {
  const { State, NextTransitionTime } = await new SSM(config).getCalendarState({ CalendarNames });
  return [State, NextTransitionTime && (Date.parse(NextTransitionTime) - EPOCH_MS) / 1000];
}

test('the state is OPEN only if every calendar is open, by name or ARN', async () => {
  fixture.org.setCalendarState(FREEZE_ARN, 'CLOSED');
  fixture.org.setCalendarState('holidays', 'OPEN');
  expect(await getState(['holidays', 'freeze'])).toEqual(['CLOSED', undefined]);
  fixture.org.setCalendarState('freeze', 'OPEN');
  expect(await getState(['holidays', FREEZE_ARN])).toEqual(['OPEN', undefined]);
});

test('forSeconds announces and makes the transition, unless a later call replaces it', async () => {
  const { org } = fixture;
  org.setCalendarState('freeze', 'CLOSED', { forSeconds: 100 });
  org.setCalendarState('extended', 'CLOSED', { forSeconds: 100 });
  org.at(50, () => org.setCalendarState('extended', 'CLOSED'));
  expect(await getState(['freeze'])).toEqual(['CLOSED', 100]);
  await org.advance(100);
  expect([await getState(['freeze']), await getState(['extended'])]).toEqual([['OPEN', undefined], ['CLOSED', undefined]]);
});

test('a calendar that is missing or in another region is an InvalidDocument', async () => {
  fixture.org.setCalendarState('freeze', 'OPEN');
  await expect(getState(['unknown'])).rejects.toMatchObject({ name: 'InvalidDocument' });
  await expect(getState([FREEZE_ARN], { ...fixture.config, region: 'eu-west-1' })).rejects.toMatchObject({ name: 'InvalidDocument' });
});

test('GetCalendarState requires the permission on each document', async () => {
  fixture.org.setCalendarState('freeze', 'OPEN');
  const config = await createSessionConfig(fixture.config, 'ssm:GetCalendarState', FREEZE_ARN);
  expect(await getState(['freeze'], config)).toEqual(['OPEN', undefined]);
  await expect(getState(['freeze', 'holidays'], config)).rejects.toThrow(/ssm:GetCalendarState on resource: .*document\/holidays/);
});

test('an invalid state or duration is a usage error', () => {
  expect(() => fixture.org.setCalendarState('freeze', 'closed' as any)).toThrow('[InvalidState]');
  expect(() => fixture.org.setCalendarState('freeze', 'CLOSED', { forSeconds: -1 })).toThrow('[InvalidDuration]');
});
