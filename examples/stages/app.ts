import { join } from 'node:path';
import { App, Duration, Stack } from 'aws-cdk-lib';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { OrderedStackSets, StackSetTemplate } from '../../lib';

function loadTemplate(name: string): StackSetTemplate {
  return StackSetTemplate.fromFile(join(__dirname, '..', 'lza', 'templates', `${name}.yaml`));
}

/** Declares two waves in three stages. `thresholdPercent` is a parameter of wave 2. */
export function createStagedStack(app: App, thresholdPercent: string): Stack {
  const stack = new Stack(app, 'Baseline');
  const alerts = new Metric({ namespace: 'Baseline', metricName: 'SandboxAlerts' })
    .createAlarm(stack, 'SandboxAlerts', { alarmName: 'sandbox-alerts', threshold: 10, evaluationPeriods: 1 });

  new OrderedStackSets(stack, 'StackSets', {
    targets: { organizationalUnits: ['Root'] },
    stages: [
      { name: 'sandbox', targets: { organizationalUnits: ['Sandbox'] }, bakeTime: Duration.minutes(10), alarms: [alerts] },
      { name: 'dev', targets: { organizationalUnits: ['Workloads/Dev', 'Workloads/Test'] }, bakeTime: Duration.minutes(5) },
      { name: 'prod', requireApproval: true },
    ],
    stackSets: [
      { name: 'alerting', runOrder: 1, template: loadTemplate('alerting') },
      { name: 'quota-alarms', runOrder: 2, template: loadTemplate('quota-alarms'), parameters: { ThresholdPercent: thresholdPercent } },
    ],
  });
  return stack;
}

if (require.main === module) {
  // The CDK CLI sets CDK_OUTDIR. Without the CLI, the app writes to cdk.out in this directory.
  const app = new App({ outdir: process.env.CDK_OUTDIR ?? join(__dirname, 'cdk.out') });
  createStagedStack(app, process.env.THRESHOLD_PERCENT ?? '80');
  app.synth();
}
