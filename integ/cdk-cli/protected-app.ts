import { App, Stack } from 'aws-cdk-lib';
import { OrderedStackSets } from '../../lib';
import { createTemplate } from '../../test/support/fixtures';

new OrderedStackSets(new Stack(new App(), 'Protected'), 'StackSets', {
  targets: { accounts: ['Audit'] },
  stackSets: [{ name: 'guarded', template: createTemplate(), terminationProtection: true }],
});
