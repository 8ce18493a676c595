import { join } from 'node:path';
import { App, Stack, StackProps } from 'aws-cdk-lib';
import { Capability, OrderedStackSets, StackSetTemplate } from '../../lib';
import { createQuotaAlarmsTemplate } from './quota-alarms';

function loadTemplate(name: string): StackSetTemplate {
  return StackSetTemplate.fromFile(join(__dirname, '..', 'lza', 'templates', `${name}.yaml`));
}

/** Declares six stack sets in two waves. The stack sets of wave 2 read an SSM parameter that `alerting` writes in every account. */
export function createBaselineStack(app: App = new App(), props?: StackProps): Stack {
  const stack = new Stack(app, 'Baseline', props);
  const stackSets = new OrderedStackSets(stack, 'StackSets', { targets: { organizationalUnits: ['Root'] } });

  for (const name of ['audit-role', 'incident-response-role']) {
    stackSets.addStackSet({
      name,
      runOrder: 1,
      template: loadTemplate(name),
      capabilities: [Capability.NAMED_IAM],
      parameters: { TrustedAccountId: stackSets.accountId('Audit') },
    });
  }
  stackSets.addStackSet({ name: 'alerting', runOrder: 1, template: loadTemplate('alerting') });

  stackSets.addStackSet({ name: 'service-alarms', runOrder: 2, template: loadTemplate('service-alarms') });
  stackSets.addStackSet({
    name: 'quota-alarms',
    runOrder: 2,
    template: StackSetTemplate.fromString(createQuotaAlarmsTemplate()),
    parameters: { ThresholdPercent: '80' },
  });
  stackSets.addStackSet({
    name: 'alerting-validator',
    runOrder: 2,
    template: loadTemplate('alerting-validator'),
    capabilities: [Capability.IAM],
    targets: { organizationalUnits: ['Workloads/Prod'] },
  });
  return stack;
}

if (require.main === module) {
  // The CDK CLI sets CDK_OUTDIR. Without the CLI, the app writes to cdk.out in this directory.
  const app = new App({ outdir: process.env.CDK_OUTDIR ?? join(__dirname, 'cdk.out') });
  createBaselineStack(app);
  app.synth();
}
