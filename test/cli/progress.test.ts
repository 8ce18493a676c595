import { DescribeStackSetCommand } from '@aws-sdk/client-cloudformation';
import { runWithProgress } from '../../cli/output/progress';
import { createDeterministicOrganization, createRolesStack } from '../support/deployments';
import { deployAndExpectSuccess } from '../support/fixtures';
import { createThrottledClients } from './preview';

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test('a read prints its progress to stderr every 5 seconds, until it ends', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  const clients = await createThrottledClients(org);
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  jest.useFakeTimers({
    doNotFake: ['Date', 'hrtime', 'nextTick', 'performance', 'queueMicrotask', 'setImmediate', 'clearImmediate', 'setTimeout', 'clearTimeout'],
  });
  await runWithProgress(clients, 'Baseline', async () => {
    jest.advanceTimersByTime(5000);
    await clients.cloudFormation.send(new DescribeStackSetCommand({ StackSetName: 'roles' }));
    jest.advanceTimersByTime(9999);
  });
  jest.advanceTimersByTime(60_000);
  await org.close();
  expect(write.mock.calls.map(([text]) => text)).toEqual([
    expect.stringContaining('Reading stack Baseline: 5 s, 0 call(s)'),
    expect.stringContaining('Reading stack Baseline: 10 s, 1 call(s), last DescribeStackSet for roles'),
  ]);
});
