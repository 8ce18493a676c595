// Prints the simulated duration of a drift check: npx tsx bench/drift.ts ACCOUNT_COUNT
import { App, aws_events as events, Duration, Stack } from 'aws-cdk-lib';
import { OrderedStackSets, StackSetTemplate } from '../lib';
import { SimulatedOrganization } from '../simulator';

const STACK_SET_COUNT = 5;
const REGIONS = ['us-east-1', 'eu-west-1'];
/** One instance in this many has drifted. */
const DRIFT_INTERVAL = 100;
const SCHEDULE_HOURS = 2;

async function measureDriftCheck(accountCount: number): Promise<void> {
  const accounts = Array.from({ length: accountCount + 1 }, (_, index) => (
    { id: String(100_000_000_000 + index), name: `Account${index}`, organizationalUnit: index === 0 ? 'Root' : 'Workloads' }
  ));
  const org = new SimulatedOrganization({ accounts, seed: 1 });
  const stack = new Stack(new App(), 'Baseline');
  const template = StackSetTemplate.fromString('{"Resources":{"Queue":{"Type":"AWS::SQS::Queue"}}}');
  new OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Workloads'] },
    regions: REGIONS,
    driftDetection: { schedule: events.Schedule.rate(Duration.hours(SCHEDULE_HOURS)) },
    stackSets: Array.from({ length: STACK_SET_COUNT }, (_, index) => ({ name: `set-${index}`, template })),
  });
  await org.deploy(stack);
  const instances = org.instances();
  for (const { stackSet, account, region } of instances.filter((_, index) => index % DRIFT_INTERVAL === 0)) org.driftStack(stackSet, account, region);

  const { executions, calls, logs } = await org.advance((SCHEDULE_HOURS + 1) * 3600 - org.now);
  const { start, end } = executions.find(({ name }) => name.startsWith('drift-'))!;
  console.log({
    instanceCount: instances.length,
    driftedCount: JSON.parse(logs.find(({ message }) => message.includes('"drift-checked"'))!.message).count,
    simulatedSeconds: Math.round(end! - start),
    stackSetsCallCount: calls.filter(({ input }) => input.StackSetName).length,
  });
}

void measureDriftCheck(Number(process.argv[2]));
