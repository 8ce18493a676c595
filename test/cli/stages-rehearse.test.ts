import { App, Duration } from 'aws-cdk-lib';
import { renderTimelinePage } from '../../cli/rehearse/timeline';
import { createStagedStack as createExampleStack } from '../../examples/stages/app';
import { createStagedStack, createTwoWaves, DEV, PROD, SANDBOX } from '../stages/fixtures';
import { runCommand, synthesizeAssembly } from './command';
import { runRehearsal } from './rehearsal';

const FOREIGN_ALARM_ARN = 'arn:aws:cloudwatch:eu-west-1:111122223333:alarm:latency';

test('the example passes every stage, and an alarm of its own stack stops its next change in the sandbox', async () => {
  const report = await runRehearsal(['80', '8'].map((threshold) => createExampleStack(new App(), threshold)), { accounts: 4, fireAlarm: 'sandbox' });
  const [first, second] = report.runs;
  expect(first.waves.map(({ stage, runOrder }) => `${stage} ${runOrder}`)).toEqual(['sandbox 1', 'sandbox 2', 'dev 1', 'dev 2', 'prod 1', 'prod 2']);
  expect(first.stages).toMatchObject(['bake', 'bake', 'approval'].map((gate) => ({ status: 'PASSED', gates: [{ gate, passed: true }] })));
  expect(report.assumptions).toContain('Stages are approved at once: prod');

  expect([second.status, second.reason]).toEqual(['UPDATE_ROLLBACK_COMPLETE', expect.stringContaining('[AlarmFired]')]);
  expect(second.waves.map(({ phase, stage }) => [phase, stage])).toEqual([['deploy', 'sandbox'], ['rollback', undefined]]);
  expect(second.stages).toMatchObject([{ status: 'FAILED', gates: [{ passed: false }] }, { status: 'NOT_STARTED' }, { status: 'NOT_STARTED' }]);
  const titles = Array.from(renderTimelinePage({ ...report, runs: [second] }).matchAll(/<h3>(.*?)<\/h3>/g), ([, title]) => title);
  expect(titles).toEqual(['Stage sandbox, wave 2', 'Stage sandbox, bake', 'Stage sandbox, alarm', 'Stage dev', 'Stage prod', 'Rollback of wave 2']);
});

test('rehearse creates the alarms and calendars that the app names, and fires the alarm of a stage without a bake time', async () => {
  const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(1), alarms: ['errors'] }, { ...DEV, alarms: [FOREIGN_ALARM_ARN] }, PROD];
  const stack = createStagedStack([{ name: 'roles' }], stages, { changeCalendars: ['freeze'], alarmRoleName: 'ReadAlarms' });
  const { code, stdout } = await runCommand(['rehearse', synthesizeAssembly(stack), '--accounts', '3', '--fire-alarm', 'dev']);
  expect([code, stdout]).toEqual([1, expect.stringContaining(`Stage dev: the alarm ${FOREIGN_ALARM_ARN} fired`)]);
  expect(stdout).toMatch(/Stage sandbox bakes\n.*Stage sandbox passed\n.*Stage dev started.*Stage sandbox, bake\n +\.*=+.*Stage prod: not started/s);
  expect(stdout).toMatch(/Alarms exist.*:errors\n.*Change calendars exist, and are open: freeze/);
});

test('--fire-alarm rejects a stage without an alarm', async () => {
  const stack = createStagedStack(createTwoWaves(1), [{ ...SANDBOX, alarms: ['errors'] }, PROD]);
  await expect(runRehearsal([stack], { fireAlarm: 'prod' })).rejects.toThrow(/\[InvalidArgument\] .*no stage named prod has an alarm.*sandbox/);
});
