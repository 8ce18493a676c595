import { App, Stack, StackProps } from 'aws-cdk-lib';
import { LzaStackSets } from '../../lib';

/** Declares the stack sets that LZA no longer deploys. They are listed in stacksets-config.yaml, which LZA does not read. */
export function createStackSetsStack(app: App, configDirectory: string, props?: StackProps): Stack {
  const stack = new Stack(app, 'StackSets', props);
  new LzaStackSets(stack, 'Customizations', { configDirectory, customizationsFile: 'stacksets-config.yaml', adopt: true });
  return stack;
}
