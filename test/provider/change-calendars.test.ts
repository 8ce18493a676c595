import { readCalendarState } from '../../lambda/aws/change-calendars';
import { EPOCH_MS, useEndpoint } from '../simulator/support/endpoint';
import { MEMBERS } from '../simulator/support/probe';

const fixture = useEndpoint();
const NAMES = ['freeze', `arn:aws:ssm:eu-west-1:${MEMBERS[0]}:document/holidays`];

test.each([
  ['open calendars without a transition stay open', [['OPEN'], ['OPEN']], true, undefined],
  ['open calendars close with the first one', [['OPEN', 200], ['OPEN', 100]], true, 100],
  ['closed calendars open with the last one', [['CLOSED', 200], ['CLOSED', 100]], false, 200],
  ['one closed calendar determines the state and the transition', [['OPEN', 300], ['CLOSED', 100]], false, 100],
  ['a closed calendar without a transition never opens', [['CLOSED'], ['CLOSED', 100]], false, undefined],
] as const)('%s', async (_title, calendars, isOpen, seconds) => {
  calendars.forEach(([state, forSeconds], index) => fixture.org.setCalendarState(NAMES[index], state, { forSeconds }));
  expect(await readCalendarState(fixture.config, NAMES)).toEqual({ isOpen, nextTransitionAt: seconds && EPOCH_MS + seconds * 1000 });
});

test('a missing calendar is an error', async () => {
  await expect(readCalendarState(fixture.config, ['unknown'])).rejects.toMatchObject({ name: 'InvalidDocument' });
});
