import { App } from 'aws-cdk-lib';
import { createBaselineStack } from '../../examples/baseline/app';
import { OrderedStackSets } from '../../lib';
import { createTemplate } from '../../test/support/fixtures';

// The example with a third wave, whose template changes with the context value `version`.
const app = new App();
const sets = createBaselineStack(app).node.findChild('StackSets') as OrderedStackSets;
sets.addStackSet({
  name: 'queue',
  runOrder: 3,
  template: createTemplate({ version: Number(app.node.getContext('version')) }),
  targets: { accounts: ['Audit', 'Network'] },
});
